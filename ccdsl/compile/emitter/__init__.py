"""Turning IR into Python `ast`: one function for each kind of node, all sharing a `Builder`."""
