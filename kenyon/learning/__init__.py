"""Teaching a ride to a network."""
