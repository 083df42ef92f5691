"""The workshop: an editor for the game's own packs, and what their things come to."""
