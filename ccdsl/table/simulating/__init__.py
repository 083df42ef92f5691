"""Repeating a fight on copies of a game, in this process or in workers."""
