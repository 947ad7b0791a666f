"""Speech, an extractor and thresholds in; voices out."""
