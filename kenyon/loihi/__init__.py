"""A memory on the chip: whether it fits, what it would cost, and jobs."""
