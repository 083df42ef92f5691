"""The public API: commands, history, narration, explanations and saves."""
