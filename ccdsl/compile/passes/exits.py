"""Turn the early exits from a block into a flag, so that the block can stand inside another."""

from functools import partial

from ccdsl.compile.passes.building import const, when
from ccdsl.model import ir

_DEEPEST = 3  # What follows an exit becomes its `else`, but Python limits nesting.

Exit = type[ir.Stop] | type[ir.Return]


def has_exit(node: ir.Statement, exit: Exit) -> bool:
    """A `stop` in a loop leaves only that loop, and so does not count."""
    if isinstance(node, ir.For | ir.While):
        return False
    return isinstance(node, exit) or any(
        has_exit(each, exit) for block in ir.blocks_of(node) for each in block
    )


def without_exits(body: ir.Block, exit: Exit, going: ir.Local) -> ir.Block:
    """Each exit clears `going`, and whatever follows it runs only if that is still set."""
    if not any(has_exit(node, exit) for node in body):
        return body

    def flagged(block: ir.Block, depth: int = 0) -> ir.Block:
        runs: list[ir.Code] = [[]]
        for at, node in enumerate(block, 1):
            match node:
                case _ if isinstance(node, exit):
                    runs[-1].append(ir.Store(node.span, going, const(False)))
                    break
                case ir.If(branches=[(test, [*_, last] as body)], otherwise=[]) if (
                    isinstance(last, exit) and depth < _DEEPEST
                ):
                    taken, rest = flagged(tuple(body), depth), flagged(block[at:], depth + 1)
                    runs[-1].append(when(node.span, test, *taken, otherwise=rest))
                    break
            inner = partial(flagged, depth=depth)
            runs[-1].append(ir.with_blocks(node, inner) if has_exit(node, exit) else node)
            runs += [[]] * has_exit(node, exit)
        return (*runs[0], *(when(run[0].span, going, *run) for run in runs[1:] if run))

    return (ir.Store(body[0].span, going, const(True)), *flagged(body))
