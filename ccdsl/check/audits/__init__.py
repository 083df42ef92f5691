"""Checks that need the whole checked ruleset."""
