"""What can be typed at a cursor, for the prompt and for editors."""
