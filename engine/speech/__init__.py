"""Where speech, overlap, tones and music are, and how good the speech is."""
