"""Finding the voices in an exhibit, and the examiner's edits to them."""
