"""Finding the statements that only narrate, which the handbook leaves out of a rule's steps."""

from __future__ import annotations

from ccdsl.errors import Span
from ccdsl.syntax import nodes
from ccdsl.syntax.trees import nodes_in


def narration_in(body: nodes.Block, reports_itself: bool) -> set[Span]:
    """Return the places of the statements that only report the others.

    A branch that does nothing but narrate may be how a rule hands a result to the GM, so it stays,
    unless the body `reports_itself` throughout, as an event does.
    """
    everything = list(nodes_in(body))
    blocks = [body, *(block for node in everything for block in _blocks(node))]
    dropped = [
        node
        for block in blocks
        if not all(map(_only_narrates, block))
        or (reports_itself and not all(map(_only_narrates, body)))
        for node in block
        if _only_narrates(node) and (reports_itself or isinstance(node, nodes.Say))
    ]
    omitted = {id(part) for node in dropped for part in nodes_in(node)}
    needed = {n.name.key for n in everything if isinstance(n, nodes.Var) and id(n) not in omitted}
    for node in everything:
        if isinstance(node, nodes.Let) and node.name.key not in needed and _is_wording(node.value):
            dropped.append(node)
    return {node.span for node in dropped}


def _blocks(node: nodes.Node) -> list[nodes.Block]:
    if isinstance(node, nodes.If):
        return [*(body for _, body in node.branches), node.otherwise]
    return [getattr(node, "body", ())]


def _only_narrates(node: nodes.Node) -> bool:
    parts = (part for part in nodes_in(node) if not isinstance(part, nodes.Say | nodes.If))
    return not any(isinstance(part, nodes.Dice | nodes.RollOn | nodes.Statement) for part in parts)


def _is_wording(value: nodes.Expr) -> bool:
    text = value.chosen if isinstance(value, nodes.Conditional) else value
    return isinstance(text, nodes.Text) and _only_narrates(value)
