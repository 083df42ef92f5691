"""Simulating fights by each creature's tactics."""
