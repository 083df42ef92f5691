"""Finding which of a creature's moves are refused, whatever their target."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Sequence

from ccdsl.complete.terms import quoted
from ccdsl.web.game import SharedGame
from ccdsl.web.table.action_form import refusal_of
from ccdsl.web.table.moves import Move, Roles

_SAMPLES = ("1", "2", "3")  # Tried for a number that a move needs.


def find_refusals(
    game: SharedGame,
    actor: str,
    moves: Sequence[Move],
    targets: Sequence[str],
    found: dict[Move, str | None],
) -> Iterator[None]:
    """Fill in `found`. It yields after each trial, so that the server can attend to others."""
    for move in moves:
        found[move] = yield from _reason(game, actor, move, targets)


def _reason(
    game: SharedGame, actor: str, move: Move, targets: Sequence[str]
) -> Generator[None, None, str | None]:
    roles = Roles.of(game.table.game.ruleset, move.events[0], move.tool is not None)
    numbers = [role.key for role in roles.missing([actor], {}) if role.takes_dice]
    samples = [dict.fromkeys(numbers, each) for each in (_SAMPLES if numbers else _SAMPLES[:1])]
    aims = [[name] for name in targets] if roles.target or roles.targets else []
    firsts = set[str | None]()
    for values in samples:
        reasons = []
        for aim in (each for each in [*aims, []] if not roles.missing(each, values)):
            command = roles.command(quoted(actor), move.tool, aim, values)
            if (reason := refusal_of(game, command)) is None:
                return None
            reasons.append(reason)
            yield
        firsts.add(next(iter(reasons), None))
    return firsts.pop() if len(firsts) == 1 else None  # Otherwise another number may do.
