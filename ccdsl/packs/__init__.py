"""Finding and reading packs, and applying `change`, `replace` and `remove`."""
