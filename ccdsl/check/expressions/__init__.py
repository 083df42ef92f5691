"""Checking expressions: the type and the IR of each."""
