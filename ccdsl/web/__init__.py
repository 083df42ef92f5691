"""The table in a browser: a thin face over `Table` and the shared completer."""
