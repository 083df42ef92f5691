"""What is asked of a script as a whole, beyond its commands."""

from __future__ import annotations

from pathlib import Path

from ccdsl import syntax
from ccdsl.engine.bookkeeping import QUEUE
from ccdsl.engine.game import Game
from ccdsl.errors import Span, mistake
from ccdsl.packs.locating import SUFFIX
from ccdsl.syntax.splitting import whole

_MOST_QUOTED = 50


def read_script(path: Path) -> Span:
    source = syntax.read_source(path)
    if path.suffix.lower() == SUFFIX:
        hint = (
            f'A script is a .play file of commands, which can start with `use "{path.name}"`. '
            "To run a pack's examples, use `ccdsl test`."
        )
        raise mistake(f"`{path}` is a pack, not a script.", hint)
    return whole(source)


def require_nothing_left(game: Game, answers: list[str], script: Span) -> None:
    """Complain of any `dice` or `answer` that a script or example did not use."""
    faces = QUEUE.of(game.world)
    if left := faces or answers:
        word = "dice" if faces else "answer"
        commands = syntax.split_commands(script)
        last = next((c for c in reversed(commands) if c.text.lower().startswith(word)), None)
        message = f"Nothing used `{word} {' '.join(map(str, left[:_MOST_QUOTED]))}`."
        raise mistake(message, "Left over at the end: remove it, or check what rolls.", last)
