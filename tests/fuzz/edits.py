"""Changing a text: blindly, as its author might, or to drop what the checker objects to."""

import re

from fuzz.values import Values, spelled

TOKEN = re.compile(r'"[^"\n]*"|\w+|[^\w\s]+')
ODD = ["\x1b[2J", "\x00", "\u202e", "\t", "\r", "\ud800", "9" * 120, "(", "]", '"', "{", "²", "\n"]
TYPE = re.compile(r"(?<=\w: )[a-z/ ()?]+?(?= =|,|\):)")


def depth_of(line):
    return len(line) - len(line.lstrip())


def end_of_block(lines, start):
    later = range(start + 1, len(lines))
    return next((n for n in later if depth_of(lines[n]) <= depth_of(lines[start])), len(lines))


def without(lines, start):
    """Drop a line with its block, and then any header that is left with nothing under it."""
    lines = lines[:start] + lines[end_of_block(lines, start) :]
    above = start - 1
    if above < 0 or not lines[above].endswith(":") or end_of_block(lines, above) > start:
        return lines
    if depth_of(lines[above]) or lines[above].startswith(("rule", "change", "table")):
        return without(lines, above)
    return [*lines[:above], lines[above][:-1], *lines[start:]]


def pruned(text, error):
    """Drop the lines that an error blames."""
    lines = text.split("\n")
    for number in sorted({d.span.line for d in error.diagnostics if d.span}, reverse=True):
        if number <= len(lines):
            lines = without(lines, number - 1)
    return "\n".join(lines)


def mutated(random, text, donor):
    """Change a line or a token, perhaps to one of the donor's."""
    lines, spare = text.split("\n"), donor.split("\n")
    at = random.randrange(len(lines))
    line, tokens = lines[at], list(TOKEN.finditer(lines[at]))
    if tokens and random.random() < 0.7:
        token = random.choice(tokens)
        words = TOKEN.findall(random.choice([text, text, donor])) or [""]
        alike = [word for word in words if word[0:1].isalpha() == token[0][0].isalpha()]
        word = random.choice(random.choice([alike or words] * 6 + [words, ODD, [""]]))
        word = random.choice([word] * 4 + [f"{token[0]} {word}", f"{token[0]}.{word}"])
        lines[at] = line[: token.start()] + word + line[token.end() :]
    elif random.random() < 0.3:
        lines = without(lines, at)
    else:
        start = random.randrange(len(spare))
        graft, cut = spare[start : end_of_block(spare, start)], depth_of(spare[start])
        lines[at:at] = [" " * depth_of(line) + each[cut:] for each in graft]
    return "\n".join(lines)


def revised(random, text):
    """Edit a generated pack: retype, move, rename or remove something, or add a member."""
    values, lines = Values(random), text.split("\n")
    members = [n for n, line in enumerate(lines) if depth_of(line) == 2 and TYPE.search(line)]
    tops = [n for n, line in enumerate(lines) if line and not depth_of(line)]
    of = values.type()
    typed = f"{spelled(of)} = {values.literal(of, {}, 0)}"
    form = random.randrange(8)
    if form < 2 and members:
        at = random.choice(members)
        lines[at] = f"{lines[at].partition(': ')[0]}: {typed}"
    elif form == 2:
        lines = without(lines, random.choice(tops))
    elif form == 3:
        lines = without(lines, random.choice(members or tops))
    elif form == 4:
        at = random.choice([n for n in tops if lines[n].endswith(":")] or tops)
        lines.insert(at + 1, f"  {values.one('', 'state ', 'shared state ')}novel: {typed}")
    elif form == 5:
        return text.replace(
            *values.one(
                ("red, blue, green", values.one("red, blue", "blue, green, grey", "grey, red")),
                ("kind oar is gear", "kind oar"),
                ("kind beast is creature", "kind beast is gear"),
                ("charm Bead", values.one("condition Bead", "gear Bead", "creature Bead")),
                ("creature Gull", values.one("beast Gull", "charm Gull")),
                ("shared state", "state"),
                ("  state ", values.one("  shared state ", "  ")),
                ("state bonus", "state early = 1\n  state bonus"),
                (" resets each", " # resets each"),
            )
        )
    elif form == 6:
        word = values.one("Rope", "Wet", "Gull", "pull", "kit", "oar", "knock", "red", "bonus")
        return re.sub(rf"\b{word}\b", f"{word}x", text)
    else:
        return TYPE.sub(lambda found: spelled(of) if values.odds(0.05) else found[0], text)
    return "\n".join(lines)
