"""From a network's response to a reading: whether, where, and which way."""
