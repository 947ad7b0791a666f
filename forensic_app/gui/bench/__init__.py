"""The examiner's bench: notes by ear, measurements and attachments, before the score."""
