"""The examiner's own populations."""
