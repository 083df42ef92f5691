"""What any editor of packs needs, shared by the language server and the workshop."""
