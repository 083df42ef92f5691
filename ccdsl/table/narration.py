"""The lines that tell a GM what a command did."""

from __future__ import annotations

from ccdsl.engine.collections import wording
from ccdsl.engine.trace import Step
from ccdsl.errors import printable


def narrate(root: Step) -> list[str]:
    steps = list(root.walk())
    quoted = {id(roll) for step in steps if step.kind == "say" for roll in step.facts["quoted"]}
    lines = []
    for step in steps:
        facts = step.facts
        match step.kind:
            case "say" | "print" | "note":
                lines.append(facts["text"])
            case "roll" if facts["roll"].cost and id(facts["roll"]) not in quoted:
                who = f"{facts['roller'].name} rolls " if facts["roller"] else ""
                lines.append(f"{who}{facts['roll'].text} = {facts['roll'].total}")
            case "total" if not hasattr(facts["value"], "formula"):
                lines.append(facts["text"])
            case "add":
                lines.append(f"{facts['creature'].name} joins")
            case "remove":
                lines.append(f"{facts['creature'].name} leaves")
            case "give":
                lines.append(f"{facts['holder'].name} gains {facts['thing'].name}")
            case "take":
                lines.append(f"{facts['holder'].name} loses {facts['thing'].name}")
            case "round":
                lines.append(f"Round {facts['number']}")
            case "turn":
                lines.append(f"{facts['creature'].name}'s turn{' is skipped' * facts['skipped']}")
            case "forbidden":
                lines.append(facts["reason"])
            case "choice":
                lines.append(f"{facts['question'].name}: {wording(facts['answer'])}")
    return [printable(line) for line in lines]
