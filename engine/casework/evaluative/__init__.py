"""The expert's path: populations, validation for a case, comparisons, evaluative reports and disclosure."""
