"""Judging a pack's things against the game's own."""
