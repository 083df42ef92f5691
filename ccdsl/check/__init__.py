"""Loads packs, applies their changes, and resolves every name and type before play."""
