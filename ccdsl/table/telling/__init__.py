"""A command's trace in words: `narration` as it is played, and `explanation` for `why`."""
