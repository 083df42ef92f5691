"""Checking kinds, things, events, rules and declared values."""
