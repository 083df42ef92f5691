"""Turns, rounds, the clock and timers."""
