"""The models in plain float64 NumPy. They share no code with the kernels that they check."""
