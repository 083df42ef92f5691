"""Walking a syntax tree."""

from __future__ import annotations

from collections.abc import Iterator

import attrs

from ccdsl.syntax import nodes


def nodes_in(tree: object) -> Iterator[nodes.Node]:
    """Yield every node in a node or a block, however deep."""
    if isinstance(tree, nodes.Node):
        yield tree
        tree = attrs.astuple(tree, recurse=False)
    if isinstance(tree, tuple):
        for branch in tree:
            yield from nodes_in(branch)
