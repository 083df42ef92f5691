"""Making things, and reading and writing their fields."""
