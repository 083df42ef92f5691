"""A game on disk: the file, its rows, and fitting it to rules that have changed."""
