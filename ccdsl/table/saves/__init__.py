"""A game on disk: `savefile` is the file, `store` its rows, and `soundness` their check."""
