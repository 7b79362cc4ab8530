"""Cameras and their calibration, pooling, and cutting a stream into views."""
