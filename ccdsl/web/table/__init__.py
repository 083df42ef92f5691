"""The page on which the GM runs the game."""
