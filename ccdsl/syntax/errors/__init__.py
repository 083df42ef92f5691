"""Wording the mistakes that stop a parse, in a GM's terms."""
