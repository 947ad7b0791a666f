"""What was said in the exhibits: transcribing, correcting, finding, and reading across calls."""
