"""Random expressions of a wanted type. A few are of another type on purpose."""

KINDS = {
    "thing": None,
    "gear": "thing",
    "oar": "gear",
    "charm": "thing",
    "condition": "thing",
    "creature": "thing",
    "beast": "creature",
}
THINGS = {
    "Rope": "gear",
    "Sweep": "oar",
    "Paddle": "oar",
    "Bead": "charm",
    "Shell": "charm",
    "Wet": "condition",
    "Lost": "condition",
    "Gull": "creature",
    "Seal": "beast",
}
ENUMS = {"hue": ["red", "blue", "green"], "knack": ["pull", "steer"]}
PEOPLE = ["Ana", "Bo", "Cy"]
PLAIN = ["number", "number", "number", "text", "yes/no", "dice", "hue", "knack"]
TEXTS = ['"a"', '"A b"', '"a_b"', '""', '"{{"', '"it’s"', '"red"', '"Ana"', '"é"']
DICE = ["1d4", "2d6", "1d6 + 1", "3d6kh2", "1d4!", "2dF", "1d1", "2d4[fog]", "d%", "4d6dl1"]


def lineage(kind):
    return [kind, *lineage(KINDS.get(kind) or THINGS.get(kind))] if kind else []


def fits(have, want):
    return have == want or (have in KINDS and want in lineage(have))


def spelled(of):
    match of:
        case ("list", item):
            return f"list of {spelled(item)}"
        case ("optional", str(item)):
            return f"{item}?"
        case ("optional", item):
            return f"({spelled(item)})?"
        case ("map", key, value):
            return f"{value} per {key}"
    return of


class Values:
    """`names` arguments map what is in scope to its type."""

    def __init__(self, random):
        self.random = random
        self.members = {kind: {} for kind in (*KINDS, *THINGS)}
        self.events = {}  # Each has its roles as (preposition, name, type).
        self.slots = {}
        self.functions = {}
        self.choices = {}
        self.pure = False

    def one(self, *options):
        """Pick an option, and call it if it is a function."""
        option = self.random.choice(options)
        return option() if callable(option) else option

    def odds(self, chance):
        return self.random.random() < chance

    def maybe(self, chance, option):
        return self.one(option) if self.odds(chance) else ""

    def some(self, least, most, make):
        return [make() for _ in range(self.random.randint(least, most))]

    def simple_type(self):
        return self.one(*PLAIN, *PLAIN[3:], *KINDS, "creature")

    def type(self):
        simple = self.simple_type
        return self.one(
            *[simple] * 6,
            *[lambda: ("list", simple()), lambda: ("optional", simple())] * 2,
            lambda: ("map", simple(), simple()),
            lambda: self.one(
                ("list", ("list", simple())),
                ("optional", ("list", simple())),
                ("list", ("optional", simple())),
                ("optional", ("map", "text", simple())),
            ),
        )

    def members_of(self, of):
        of = of[1] if of[0] == "optional" else of
        if of[0] == "event":
            return self.slots[of[1]]
        known = lineage(of) if of in self.members else []
        return {name: type for kind in known for name, type in self.members[kind].items()}

    def paths(self, names):
        found = [(name, of) for name, of in names.items() if of[0] != "event" or self.odds(0.1)]
        for name, of in names.items():
            found += [(f"{name}.{key}", type) for key, type in self.members_of(of).items()]
        return found

    def literal(self, of, names, depth):
        def part(type):
            return self.value(type, names, depth - 1)

        match of:
            case "number":
                return self.one(*"0112233456", "-1", "10", self.maybe(0.1, "10 ^ 99") or "7")
            case "text":
                return self.one(*TEXTS)
            case "yes/no":
                return self.one("yes", "yes", "no")
            case "dice":
                return f"({self.one(*DICE)})"
            case "hue" | "knack":
                return self.one(*ENUMS[of])
            case ("list", item):
                return f"[{', '.join(self.some(self.odds(0.9), 3, lambda: part(item)))}]"
            case ("optional", item):
                return self.one("none", lambda: self.literal(item, names, depth))
            case ("map", key, value):
                return f"[{', '.join(self.some(1, 2, lambda: f'{part(key)}: {part(value)}'))}]"
            case ("event", _):
                return "0"
        name = self.one(*(name for name, kind in THINGS.items() if fits(kind, of)))
        if depth > 0 and self.odds(0.3):
            key, type = self.one(*(p for p in self.members_of(name).items() if "calc" not in p[0]))
            return f"{name}({key}: {part(type)})"
        return name

    def value(self, of, names, depth=2):
        if self.odds(0.01):
            of = self.type()
        if of[0] == "optional" and self.odds(0.5):
            of = of[1]
        if depth > 0 and self.odds(0.45):
            return f"({self.compound(of, names, depth - 1)})"
        paths = self.paths(names)
        own = [name for name, type in names.items() if fits(type, of)]
        near = [path for path, type in paths if fits(type, of) or type == ("optional", of)]
        if own and self.odds(0.85 if of == "creature" else 0.3):
            return self.one(*own)
        if of == "creature" and self.odds(0.3):
            return self.one("creatures.first", "creatures.last")
        if near and self.odds(0.9 if of == "creature" else 0.5):
            return self.one(*near)
        return self.literal(of, names, depth)

    def quoted(self, names):
        """Return text with a placeholder, which can hold no quotes or colons of its own."""
        inner = self.value(self.type(), names, 1)
        return '"so"' if '"' in inner else f'"so {{{inner}}}"'

    def firing(self, names, depth, event=None, without=None):
        event = event or self.one(*self.events)
        words = [event]
        for word, _, of in self.events[event]:
            if word != without and (not word or self.odds(0.85)):
                words += [word, self.value(of, names, depth)]
        return " ".join(filter(None, words))

    def compound(self, of, names, depth):
        def part(type, **more):
            return self.value(type, {**names, **more}, depth)

        def member():
            owners = [(k, key) for k in KINDS for key, t in self.members[k].items() if t == of]
            if not owners:
                return part(of)
            kind, key = self.one(*owners)
            owner = part(self.one(kind, kind, KINDS[kind] or kind))
            return f"{self.maybe(0.15, 'unmodified ')}{owner}.{key}"

        def call():
            fitting = [name for name, (_, gives) in self.functions.items() if gives == of]
            name = self.one(*fitting) if fitting else None
            return f"{name}({part(self.functions[name][0])})" if name else part(of)

        def entry():
            key = self.simple_type()
            return f"{part(('map', key, of))}[{part(key)}]"

        general = [
            lambda: f"{part(of)} if {part('yes/no')} else {part(of)}",
            lambda: f"{part(('list', of))}{self.one('.first', '.last', '[1]', '[2]')}",
            *(member, member, call, entry),
        ]
        return self.one(*general, *self.forms(of, names, part) * 2)

    def forms(self, of, names, part):
        def number():
            return part("number")

        def compared():
            type = self.type()
            return f"{part(type)} {self.one('==', '!=')} {part(type)}"

        def within():
            type = self.simple_type()
            among = self.one(("list", type), ("list", type), ("map", type, "number"))
            return f"{part(type)} {self.one('in', 'not in')} {part(among)}"

        def attempt():
            test = self.firing(names, 0, "trial_run", without="by")
            return f"{part('creature')} {self.one('passes', 'fails')} ({test})"

        match of:
            case "number":
                return [
                    lambda: f"{number()} {self.one(*'++--*/')} {number()}",
                    lambda: f"{number()} {self.one('* 1.5', '/ 2 rounded', '/ 3 rounded up')}",
                    lambda: f"{number()} {self.one('^ 2', '^ -1', '/ 0.5', '* -1')}",
                    lambda: f"{self.one('max', 'min')}({number()}, {number()})",
                    lambda: self.one(f"abs({number()})", f"-{number()}", f"{number()}.natural"),
                    lambda: f"{self.one('maximum', 'minimum')}({part('dice')})",
                    lambda: number() if self.pure else part("dice"),
                    lambda: f"count {part(('list', self.simple_type()))}",
                    lambda: f"{self.one('sum', 'highest', 'lowest')} {part(('list', 'number'))}",
                    lambda: f"sum {part(('list', 'creature'))} by pull",
                    lambda: f"{part('creature')}[{part('knack')}]",
                    lambda: self.one("round", "clock"),
                ]
            case "yes/no":
                return [
                    lambda: f"{number()} {self.one('<', '<=', '>', '>=')} {number()}",
                    lambda: f"{part(of)} {self.one('and', 'or')} {part(of)}",
                    lambda: f"not {part(of)}",
                    lambda: f"{part('creature')} has {part(self.one('gear', 'charm', 'thing'))}",
                    lambda: f"{part('thing')} is {self.one('', 'not ')}{self.one(*KINDS, 'Wet')}",
                    lambda: self.one("skipped", *(f"chose {name}" for name in self.choices)),
                    *(compared, within, compared if self.pure else attempt),
                ]
            case "text":
                return [
                    lambda: self.quoted(names),
                    lambda: f"{part(of)} + {part(of)}",
                    lambda: f"{part('thing')}.name",
                    lambda: self.one(f"{number()}.text", "roll on Weather"),
                ]
            case "dice":
                return [
                    lambda: f"{part(of)} {self.one(*'+-*/')} {part(self.one(of, 'number'))}",
                    lambda: self.one(f"({number()})d6", f"1d({number()})", f"-{part(of)}"),
                    lambda: self.one(f"dice({part(of)})", f"max({part(of)}, {number()})"),
                ]
            case ("list", item):
                sources = {
                    "number": [lambda: f"1..{number()}", lambda: f"{number()}.faces"],
                    "creature": ["creatures", "creatures", "allies", "enemies"],
                }
                return [
                    lambda: f"{part(of)} where {part('yes/no', it=item)}",
                    lambda: f"{part(of)} {self.one(*'+-')} {part(self.one(of, item))}",
                    lambda: f"{part(('map', item, 'number'))}.keys",
                    *sources.get(item, []),
                    *[f"catalog {item}"] * (item in KINDS or item in ENUMS),
                ]
            case "creature":
                return [
                    lambda: f"{self.one('highest', 'lowest')} {part(('list', of))} by steer",
                    lambda: f"{part('thing')}.giver",
                    *("active", "creatures.first", "creatures.last"),
                ]
        return [lambda: part(self.one(*KINDS))] if of in KINDS else []
