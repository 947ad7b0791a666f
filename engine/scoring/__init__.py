"""PLDA, calibration, bounds and metrics: arrays in, arrays out."""
