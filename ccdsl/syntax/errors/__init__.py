"""Messages for syntax errors, in a GM's terms."""
