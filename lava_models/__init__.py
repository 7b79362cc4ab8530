"""Circuits as data, the fused kernels that run them, and their Lava processes."""
