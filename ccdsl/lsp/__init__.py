"""The language server: the checker's findings, in the words of the Language Server Protocol."""
