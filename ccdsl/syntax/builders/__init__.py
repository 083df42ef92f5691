"""The functions that turn the grammar's rules into nodes."""
