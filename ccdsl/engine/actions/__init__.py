"""What statements and commands do: events, choices, giving, adding and removing."""
