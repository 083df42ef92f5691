"""Random packs, and commands to play them with."""

from fuzz.statements import HELD, Statements, under
from fuzz.values import ENUMS, KINDS, PEOPLE, THINGS, fits, lineage, spelled

BUILT_IN = {
    "give": [("", "thing", "thing"), ("to", "target", "creature")],
    "take": [("", "thing", "thing"), ("from", "target", "creature")],
    "add": [("", "newcomer", "creature")],
    "remove": [("", "leaver", "creature")],
}
FIELDS = {
    "creature": {
        "pull": ("number", "1d4"),
        "steer": ("number", "pull"),
        "kit": (("list", "gear"), "[]"),
        "charms": (("list", "charm"), "[]"),
        "hand": (("optional", "oar"), "none"),
    },
    "thing": {"mark": ("text", '"a"')},
    "gear": {"weight": ("number", "1"), "tags": (("list", "charm"), "[]")},
    "charm": {"glow": ("dice", "1d4")},
    "condition": {"depth": ("number", "2")},
}
PERIODS = ["turn", "round", "encounter", "day"]


class Game(Statements):
    """The kinds and things always have the same names; their types and rules differ."""

    def __init__(self, random):
        super().__init__(random)
        self.globals = {"setting": self.one("number", "yes/no", "hue", "text", "dice")}
        self.functions = {f"work{n}": (self.type(), self.simple_type()) for n in range(2)}
        for kind, fields in FIELDS.items():
            self.members[kind] = {name: of for name, (of, _) in fields.items()}
        self.members["creature"]["conditions"] = ("list", "condition")
        for owner in self.members:
            stems = ("field", "kept", "calc") if owner in KINDS else ("kept", "calc")
            for _ in range(random.randint(0, 3 if owner in KINDS else 1)):
                self.members[owner][self.fresh(self.one(*stems))] = self.type()
        self.events = {
            "trial_run": [("", "needed", "number"), ("by", "doer", "creature")],
            "knock": [("", "amount", "number"), ("to", "target", "creature"), *self.roles()],
            "heave": [("", "target", "creature"), ("by", "doer", "creature"), *self.roles()[1:]],
            "drift": [("", "what", self.type()), *self.roles()],
            "wield": [("by", "holder", "creature")],
        }
        for event, roles in self.events.items():
            self.slots[event] = {name: of for _, name, of in roles}
            if event != "wield":
                self.slots[event] |= {"bonus": "number", "mood": self.type(), "score": "number"}
        for event, roles in BUILT_IN.items():
            self.slots[event] = {name: of for _, name, of in roles}

    def roles(self):
        tool = self.one("gear", "oar", "thing", "charm")
        return [
            ("by", "doer", self.one("creature", ("optional", "creature"))),
            ("with", "tool", self.one(tool, ("optional", tool))),
            ("on", "extra", self.type()),
        ][: self.random.randint(1, 3)]

    def scope(self, owner=None):
        names = dict(self.globals)
        if self.odds(0.3):
            event = self.one(*self.events)
            names[event] = ("event", event)
        if owner:
            names |= {"me": "creature", "this": THINGS.get(owner, owner), **self.members_of(owner)}
        return names

    def pack(self):
        lines = [f"enum {name}: {', '.join(values)}" for name, values in ENUMS.items()]
        lines += ["table Weather on 1d4:", '  1..3: "fog"', '  4: "gale"']
        lines.append(f"option setting = {self.literal(self.globals['setting'], {}, 0)}")
        for name, (takes, gives) in self.functions.items():
            value = self.value(gives, {"given": takes, **self.globals})
            lines.append(f"define {name}(given: {spelled(takes)}) = {value}")
        if self.odds(0.8):
            lines.append(f"turn order: highest {self.one('pull', '1d6', 'pull, lowest steer')}")
        for event in self.events:
            lines += self.event(event) if event != "wield" else []
        for kind, parent in KINDS.items():
            header = f"kind {kind} is {parent}" if kind in ("oar", "beast") else f"kind {kind}"
            lines += self.declaration(header, kind)
        for name, kind in THINGS.items():
            like = self.maybe(0.3 * (name == "Paddle"), " like Sweep")
            lines += self.declaration(f"{kind} {name}{like}", name)
        for _ in range(self.random.randint(0, 3)):
            lines += under(f'rule "{self.fresh("Rule ")}"', self.rule(None))
        if self.odds(0.2):
            lines += under(f"change charm {self.one('Bead', 'Shell')}", self.rule("Bead"))
        return "\n".join(lines) + "\n"

    def event(self, event):
        roles, names = [], self.scope()
        for word, name, of in self.events[event]:
            has_default = word in ("with", "on") and self.odds(0.6)
            default = f" = {self.value(of, names, 1)}" if has_default else ""
            roles.append(f"{word} {name}: {spelled(of)}{default}".strip())
            names[name] = of
        body = [f"state bonus: number = {self.value('number', names, 1)}"]
        mood = self.slots[event]["mood"]
        body.append(f"state mood: {spelled(mood)} = {self.value(mood, names, 1)}")
        names |= self.slots[event]
        body += ["result score = 2d6 + bonus", "define passed = score >= 7"]
        if event != "trial_run" or self.odds(0.3):
            others = {name: roles for name, roles in self.events.items() if name != event}
            every, self.events = self.events, others | {"trial_run": self.events["trial_run"]}
            body += self.block(names, extra=("cancel",) * self.odds(0.2))
            self.events = every
        return under(
            f"{'action' if event == 'heave' else 'event'} {event}({', '.join(roles)})", body
        )

    def member(self, owner, name, of):
        if name in FIELDS.get(owner, ()):
            return f"{name}: {spelled(of)} = {FIELDS[owner][name][1]}"
        names = self.scope(owner)
        del names[name]
        if name.startswith("calc"):
            return f"define {name} = {self.value(of, names)}"
        value = self.value(of, names, 1) if self.odds(0.2) else self.literal(of, {}, 0)
        if name.startswith("field"):
            # A kind's default that holds a thing of the same kind would never end.
            held = of[-1] if isinstance(of, tuple) else of
            if held in KINDS and self.odds(0.9):
                return f"{name}: {spelled(of if of != held else ('optional', of))}"
            return f"{name}: {spelled(of)} = {value}"
        resets = self.maybe(0.4, f" resets each {self.one(*PERIODS)}")
        return f"{self.maybe(0.2, 'shared ')}state {name}: {spelled(of)} = {value}{resets}"

    def declaration(self, header, owner):
        own = self.members[owner].items()
        body = [self.member(owner, name, of) for name, of in own if name != "conditions"]
        if owner in THINGS:
            fields = self.members_of(THINGS[owner]).items()
            for name, of in fields:
                if not name.startswith(("kept", "calc")) and self.odds(0.2):
                    body.append(f"{name}: {self.value(of, {}, 1)}")
        if THINGS.get(owner) == "condition":
            body.append(f"stacking: {self.one('refresh', 'separate', 'keep')}")
        if owner == "creature":
            body.append("define out = pull < 0")
            body += under("tactics", self.block(self.scope(owner), 0))
        for _ in range(self.random.randint(0, 2) if owner in THINGS else self.odds(0.25)):
            body += self.rule(owner)
        if owner == "Rope" or (owner in HELD and self.odds(0.2)):
            body += under("action wield", self.block(self.scope(owner)))
        return under(header, body) if body else [header]

    def qualifiers(self, names, once=True):
        when = self.maybe(0.3, lambda: f" when {self.value('yes/no', names)}")
        once = self.maybe(0.2 * once, f" once per {self.one(*PERIODS, 'heave', 'knock')}")
        return when + once + self.maybe(0.2, self.one(" first", " last", " repeatable"))

    def rule(self, owner):
        names = self.scope(owner)
        forms = [self.event_rule] * 5 + [self.moment_rule] * 2
        forms += [self.field_modifier, self.field_modifier, self.change_rule]
        return self.random.choice(forms)(owner, names)

    def event_rule(self, owner, names):
        event, roles = self.one(*self.events.items(), *self.events.items(), *BUILT_IN.items())
        stage = self.one("forbid", "modify", "before", "before", "instead of", "on", "on")
        words = [stage, event]
        for word, _, of in roles:
            of = of[1] if of[0] == "optional" else of
            filters = [name for name, kind in THINGS.items() if fits(kind, of)] + ENUMS.get(of, [])
            if of == "creature":
                filters = ["anyone", "beast", "none"] if self.odds(0.3) else []
                filters = filters or ["me", "me", "anyone"][0 if owner else 2 :]
            elif owner and of in lineage(owner):
                filters += ["this"] * 4
            if filters and self.odds(0.6 if of == "creature" else 0.2):
                words += [word, self.one(*filters)]
        names |= self.slots[event] | ({"it": "creature"} if "anyone" in words else {})
        header = " ".join(filter(None, words)) + self.qualifiers(names)
        if stage == "forbid":
            return [f"{header}: {self.quoted(names)}"]

        def altering():
            return self.change(*self.one(*self.slots[event].items()), names)

        if stage == "modify":
            return under(header, self.some(1, 2, altering))
        extra = {"before": ["cancel"], "instead of": ["result score = 1"]}.get(stage, [])
        return under(header, self.block(names, extra=(*extra, altering, altering)))

    def moment_rule(self, owner, names):
        periods = ["my turn"] * 3 * bool(owner) + ["anyone's turn", "round", "encounter"]
        moment = f"{self.one('start', 'end')} of {self.one(*periods)}"
        moment = self.maybe(0.2, self.one("every 4 hours", "every day")) or moment
        names |= {"it": "creature"} if "anyone" in moment else {}
        extra = ("skip",) * (moment.startswith("start") and moment.endswith("turn"))
        return under(f"at {moment}{self.qualifiers(names)}", self.block(names, extra=extra))

    def subject(self, owner, names):
        whose = self.one("me", "me", "this", "anyone") if owner else "anyone"
        names |= {"it": "creature"} if whose == "anyone" else {}
        fields = self.members_of(owner if whose == "this" else "creature").items()
        return whose, *self.one(*(pair for pair in fields if "calc" not in pair[0]))

    def field_modifier(self, owner, names):
        whose, field, of = self.subject(owner, names)
        header = f"modify {whose}{self.purely(lambda: self.qualifiers(names, once=False))}"
        return under(header, [self.purely(lambda: self.change(field, of, names))])

    def change_rule(self, owner, names):
        whose, field, of = self.subject(owner, names)
        names |= {"old": of, "new": of}
        return under(f"on change of {whose}.{field}{self.qualifiers(names)}", self.block(names))

    def script(self, length):
        names = {**self.globals, **dict.fromkeys(PEOPLE, "creature")}
        opening = [self.joining(name) for name in PEOPLE]
        opening += [f"give {name} to {self.one(*PEOPLE)}" for name in HELD if self.odds(0.7)]
        opening += ["start"] * self.odds(0.8)
        return opening + [self.command(names) for _ in range(length)]

    def joining(self, name):
        model = self.one("creature", "creature", "beast", "Gull", "Seal")
        return f"add {name}: {model}{self.maybe(0.5, self.one('(side: red)', '(kit: [Rope])'))}"

    def answer(self, names):
        name, of = self.one(*self.choices.items(), ("unasked", "yes/no"))
        if of == "yes/no":
            return self.one(name, f"not {name}")
        return f"{name}: {self.value(of, names, 0)}"

    def directed(self, names):
        event = self.one(*self.events)
        slot, of = self.one(*self.slots[event].items(), ("passed", "yes/no"))
        return self.firing(names, 1, event) + self.one(
            *("", "", " anyway"),
            lambda: f" choosing {self.answer(names)}",
            lambda: f" overruling {self.change(f'{event}.{slot}', of, names)}",
        )

    def command(self, names):
        someone, other = self.random.sample(PEOPLE, 2)
        return self.one(
            *[lambda: "\n".join(self.statement(names))] * 8,
            *[lambda: self.directed(names)] * 6,
            *["next"] * 4,
            "start",
            lambda: self.one("start", "start", "finish", "wait 5 hours", "wait 1 day"),
            lambda: self.one(self.joining(someone), "add 2 Gull", "add Seal", f"remove {someone}"),
            lambda: self.one("undo", "undo 2", "redo", "show", f"show {someone}", "why", "log"),
            lambda: f"print {self.value(self.type(), names, 3)}",
            *[
                lambda: self.one(
                    f"always {self.answer(names)}{self.maybe(0.5, f' for {someone}')}",
                    f"option setting = {self.literal(self.globals['setting'], {}, 0)}",
                    f"reorder {someone} {self.one('before', 'after')} {other}",
                    f"expect refused {self.directed(names)}",
                    f"end timer {self.one(*'1234')}",
                    f"why {someone}.{self.one(*self.members_of('creature'))}",
                    f"why not {self.one(*THINGS)}",
                    f"heave {someone} by all {self.one('red', 'neutral')}",
                    f"roll {self.value('dice', names)}",
                    "dice 1 1",
                    "real dice",
                    f"remove {self.one('rule', 'gear', 'charm')} {self.one(*THINGS)}",
                    "\n".join(under("change charm Bead", self.rule("Bead"))),
                    "\n".join(self.declaration("replace gear Rope", "Rope")),
                )
            ]
            * 3,
        )
