"""Checking statements and commands."""
