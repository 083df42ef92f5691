"""Rewrites from IR to IR, which run between the checker and the emitter."""
