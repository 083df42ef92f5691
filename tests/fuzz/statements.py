"""Random statements, for rules and for commands. Each is a list of lines."""

from fuzz.values import THINGS, Values

HELD = [name for name, kind in THINGS.items() if kind not in ("creature", "beast")]


def under(header, lines):
    return [f"{header}:", *(f"  {line}" for line in lines)]


class Statements(Values):
    count = 0

    def fresh(self, stem):
        self.count += 1
        return f"{stem}{self.count}"

    def bind(self, names, of):
        names[name := self.fresh("v")] = of
        return name

    def block(self, names, depth=2, extra=()):
        names = dict(names)
        parts = self.some(1, 3, lambda: self.statement(names, depth, extra))
        return [line for part in parts for line in part]

    def boundary(self, names):
        someone = self.value("creature", names, 0)
        turns = ["my turn", "my next turn"] * ("me" in names)
        turns += [f"{someone}'s next turn", f"{someone}'s turn", "turn"]
        return f"{self.one('start', 'end')} of {self.one(*turns, 'round', 'encounter')}"

    def duration(self, names):
        amount = self.one("1", "2", lambda: self.value("number", names, 0))
        return f"{amount} {self.one('turns', 'rounds', 'minutes', 'hours', 'days')}"

    def purely(self, make):
        was, self.pure = self.pure, True
        made = make()
        self.pure = was
        return made

    def lasting(self, names):
        return self.one(
            "",
            lambda: f" until {self.boundary(names)}",
            lambda: f" for {self.duration(names)}",
            lambda: f" while {self.purely(lambda: self.value('yes/no', names))}",
        )

    def change(self, place, of, names):
        operator = "="
        if of in ("number", "dice", ("optional", "number")):
            operator = self.one("=", "+=", "+=", "-=", "*=", "/=", "at least", "at most")
        elif of[0] == "list" or of == "text":
            operator = self.one("=", "+=", "-=")
        elif of[0] == "map" and self.odds(0.7):
            return self.change(f"{place}[{self.value(of[1], names, 1)}]", of[2], names)
        if operator in ("*=", "/=") and self.odds(0.5):
            return f"{place} {operator} {self.one('1.5', '2 rounded up', '2 rounded', '0.5')}"
        return f"{place} {operator} {self.value(of, names)}"

    def assignment(self, names):
        if self.odds(0.1):
            owner = self.value("creature", names, 1)
            return self.change(f"{owner}[{self.value('knack', names, 0)}]", "number", names)
        fixed = ("me", "this", "setting", "Ana", "Bo", "Cy")
        places = [(p, of) for p, of in self.paths(names) if p not in fixed and "calc" not in p]
        return self.change(*self.one(*places or [("active.pull", "number")]), names)

    def choice(self, names):
        item, name = self.simple_type(), self.fresh("pick")
        options, count = self.value(("list", item), names), self.one("2", "2", "0", "(1d3)")
        line, of = self.one(
            (f'choose {name} "Which?" from {options}', item),
            (f"choose {count} {name} from {options}", ("list", item)),
            (f"allot {count} {name} among {options}", ("map", item, "number")),
        )
        names[name] = self.choices[name] = of
        return line

    def simple(self, names):
        def part(of, depth=2):
            return self.value(of, names, depth)

        def let():
            value = part(of := self.type())
            return f"let {self.bind(names, 'number' if of == 'dice' else of)} = {value}"

        def fire():
            line = self.firing(names, 1, event := self.one(*self.events))
            return line + self.maybe(0.3, lambda: f" as {self.bind(names, ('event', event))}")

        def held():
            return self.one(*HELD, *[lambda: part(self.one("gear", "charm", "condition"))] * 5)

        def summon():
            model = self.one("Gull", "Seal", 'creature(name: "Bo")', lambda: part("creature"))
            line = f"summon {model}{self.lasting(names)}"
            return line + self.maybe(0.4, lambda: f" as {self.bind(names, 'creature')}")

        def reroll():
            rolls = [name for name, of in names.items() if of == "number" and name[0] in "vsan"]
            which = self.one("", "lowest of ", "highest of ")
            return f"reroll {which}{self.one(*rolls)}" if rolls else let()

        def give():
            return f"give {held()} to {part('creature', 1)}{self.lasting(names)}"

        return self.one(
            *[lambda: self.assignment(names)] * 6,
            *(let, let, fire, fire, fire, fire, give, give, give, summon, reroll),
            lambda: f"take {held()} from {part('creature', 1)}",
            lambda: f"end {'this' if 'this' in names and self.odds(0.6) else part('thing')}",
            *[lambda: f"say {self.quoted(names)}"] * 2,
            lambda: self.choice(names),
            lambda: self.one(
                f"require {part('yes/no')} else {self.quoted(names)}",
                f"wait {self.one('1 hour', '1 day', lambda: self.duration(names))}",
                "stop",
                "cancel action",
            ),
        )

    def statement(self, names, depth=2, extra=()):
        """`extra` has the lines that are allowed only here, such as `cancel`."""
        if extra and self.odds(0.2):
            return [self.one(*extra)]
        if depth <= 0 or self.odds(0.7):
            return [self.simple(names)]

        def inner(header, **more):
            return under(header, self.block({**names, **more}, depth - 1, extra))

        def test():
            return self.value("yes/no", names)

        def question(form):
            self.choices[name := self.fresh("ask")] = "yes/no"
            return inner(form.format(name, test()))

        def loop():
            item, name = self.simple_type(), self.fresh("v")
            return inner(f"for each {name} in {self.value(('list', item), names)}", **{name: item})

        def later():
            return under(f"at {self.boundary(names)}", self.block(names, depth - 1))

        return self.one(
            lambda: inner(f"if {test()}"),
            lambda: inner(f"if {test()}") + inner(f"else if {test()}") + inner("else"),
            lambda: inner(f"repeat {self.one('2', '1d3', self.value('number', names, 0))} times"),
            lambda: [*inner(f"while {test()}"), "  if 1d2 == 1: stop"],
            lambda: question('may {} "Well?" default {}'),
            lambda: question("offer {}"),
            *(loop, later, later),
        )
