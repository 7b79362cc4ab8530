"""The memory file, and the schema of each of its formats."""
