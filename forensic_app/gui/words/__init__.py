"""What was said: transcribing in the background, and the Find view."""
