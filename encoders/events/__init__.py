"""The event array, and putting events in order and denoising them."""
