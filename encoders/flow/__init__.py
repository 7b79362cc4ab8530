"""Optic flow learned by motor babbling."""
