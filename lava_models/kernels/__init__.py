"""The fused kernels, which run a whole circuit for many steps in one call, and their counts."""
