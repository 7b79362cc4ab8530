"""Simulated worlds, rides and cameras."""
