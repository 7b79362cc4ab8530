"""Where a ride went: position files, and the position of each view."""
