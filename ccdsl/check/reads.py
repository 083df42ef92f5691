"""Which fields a define depends on."""

from __future__ import annotations

from ccdsl.check import ir
from ccdsl.check.model import Ruleset


def fields_behind(key: str, ruleset: Ruleset, functions: list[ir.AnyFunction]) -> frozenset[str]:
    """Return every field that a member of this name may read, through however many defines."""
    known = {each.name: each for each in functions if isinstance(each, ir.Function)}
    reached, waiting = set(), [key]
    while waiting:
        if (name := waiting.pop()) in reached:
            continue
        reached.add(name)
        declaring = ruleset.members.get(name, ())
        waiting += [shape.defines[name].function for shape in declaring if name in shape.defines]
        value = ir.returned_by(known.get(name))
        for part in ir.parts_of(value) if value else ():
            if isinstance(part, ir.Call):
                waiting.append(part.function)
            elif isinstance(part, ir.Const) and isinstance(part.value, str):
                waiting.append(part.value)
            elif isinstance(part, ir.Read):
                waiting += part.key.type.values
    return frozenset(reached & {key for shape in ruleset.shapes.values() for key in shape.fields})
