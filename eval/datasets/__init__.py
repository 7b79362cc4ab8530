"""Rides to test on, with their ground truth."""
