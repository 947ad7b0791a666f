"""The examiner's auditory and acoustic work on two voices, which is done before the score."""
