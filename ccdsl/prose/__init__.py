"""Expressions in plain English, for the table and the handbook."""
