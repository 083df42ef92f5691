"""Running a command that changes the game: its dice and answers, its commit, and rule changes."""
