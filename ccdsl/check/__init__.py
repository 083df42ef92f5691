"""Resolves every name and type before play, turning nodes into the model."""
