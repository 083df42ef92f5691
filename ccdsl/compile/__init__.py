"""Checked rules to Python `ast`, and that to functions. It is the only back end."""
