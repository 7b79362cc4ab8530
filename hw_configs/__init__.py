"""Chips: their profiles, fitting a circuit to their cores, energy, exports and cloud jobs."""
