"""A frozen result in, a PDF out."""
