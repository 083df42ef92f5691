"""Rules in plain words, for players: what a pack changes, and the handbook of a whole game."""
