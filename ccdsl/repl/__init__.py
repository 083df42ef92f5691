"""The prompt: reading commands from a person or a pipe, and keeping the game while it runs."""
