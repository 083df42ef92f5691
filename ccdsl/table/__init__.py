"""The public API: commands, history, narration and explanations.

A command enters at `table.Table`. One that only reads the game, or moves through its history, goes
to a handler in `commands`. Any other goes to `running`, which supplies its dice and answers, has
`telling` put its trace into words, and commits it to the save. An `outcome` comes back.

The other entry points are `rolling`, `examples` and `sizing`.
"""
