"""What was said: Whisper's words, their language, and what can be read from them. None of it enters an LR."""
