"""Jobs for a machine with a chip: their folder, their runner, and getting them there."""
