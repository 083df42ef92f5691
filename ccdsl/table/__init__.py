"""The public API: commands, history, narration, explanations and saves.

A command enters at `table.Table`. One that looks at the game or its history goes to a handler in
`commands`. Any other goes to `runner`, which draws dice and answers from `chance`, has `telling`
word what happened, and has `play` commit it to `saves`.

The other ways in are `rolling`, `examples` and `simulation`, whose set-up is a `scenario`.
"""
