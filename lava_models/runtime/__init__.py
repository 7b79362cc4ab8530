"""Lava's import, the runner, the graph of stock processes, and the chip."""
