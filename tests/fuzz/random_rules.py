"""Random rules over brawl.ccd: every stage, moment, timer and modifier, meeting in one fight."""

from pathlib import Path

GAME = Path(__file__).with_name("brawl.ccd").read_text()
CONDITIONS = ("Dazed", "Keen", "Slick", "Wary")
EVENTS = ("strike", "aim", "wound", "cheer")
LINE_UP = """add Ada: Hero(side: red, conditions: [Keen], pace: 2)
add Bo: creature(side: red, tools: [Club, Flail])
add Cy: Hero(side: blue, conditions: [Wary], tools: [Flail])
add Di: creature(side: blue, conditions: [Slick])
"""


def pack(random):
    writer = _Writer(random)
    parts = [GAME, writer.one("", "round length: 6 seconds\n")]
    for name in CONDITIONS:
        stacking = writer.one("refresh", "refresh", "keep", "separate")
        link = writer.one(*[""] * 6, "  grants Wary\n", "  suppresses it == Keen\n")
        link *= name in CONDITIONS[:2] and name not in link
        parts += f"condition {name}:\n  stacking: {stacking}\n{link}", writer.rules("me", 2)
    for header in ("tool Club:\n  heft: 1", "tool Flail:\n  heft: 3"):
        parts += header + "\n", writer.rules("me", 1)
    for number in range(3):
        parts += f'rule R{number}:\n  text: ""\n', writer.rules(None, 2)
    parts += "creature Hero:\n", writer.tactics(), writer.rules("me", 2)
    return "".join((*parts, "kind creature:\n", writer.tactics()))


def set_up(random):
    """Half of them also type timers or tactics, and some start the fight."""
    writer = _Writer(random)
    typed = (
        f"give Wary to Bo while {writer.steady_test('Ada')}\n",
        f"give Slick to Cy until {writer.one(*EVENTS)} by Ada\n",
        f"after 2 rounds: Di.tally = mix(Di.tally, {writer.number('Cy', None)})\n",
        writer.tactics().replace("  tactics:", "tactics for Bo:"),
        "Bo.might = 1d4\n",
        "start\n",
    )
    return LINE_UP + writer.one("", "".join(each for each in typed if writer.one(True, False)))


class _Writer:
    """Each method is given `who`, a creature that the code can name."""

    def __init__(self, random):
        self.random = random

    def one(self, *choices):
        return self.random.choice(choices)

    def tactics(self):
        strike = "strike (lowest (enemies where not it.out) by hp)"
        steps = [self.one(strike, f"while swings < 2: {strike}")]
        steps += [self.one("cheer", self.statement("me")) for _ in range(self.one(0, 1, 2))]
        self.random.shuffle(steps)
        return "  tactics:\n" + "".join(f"    {step}\n" for step in steps)

    def rules(self, holder, most):
        forms = self.hook, self.hook, self.hook, self.moment, self.watcher, self.modifier
        return "".join(self.one(*forms)(holder) for _ in range(self.random.randint(0, most)))

    def rule(self, header, who, extras=(), event=None):
        header += self.one("", "", f" when {self.test(who, event)}")
        header += self.one(*[""] * 6, " once per turn", " once per strike", " first", " last")
        lines = [self.one(self.statement(who, event), *extras) for _ in range(self.one(1, 1, 2))]
        guards = (
            "",
            "",
            f"if {self.test(who, event)}: ",
            'may jump "Jump?" default yes: ',
            "offer leap: ",
        )
        return f"  {header}:\n" + "".join(f"    {self.one(*guards)}{line}\n" for line in lines)

    def hook(self, holder):
        event = self.one(*EVENTS)
        whose = {"strike": (" me",), "wound": (" to me",)}.get(event, ())
        about = event + (self.one(" by me", " by me", " by anyone", *whose) if holder else "")
        who = self.one(holder or "doer", "doer", "target" if whose else "doer")
        match self.one("on", "on", "on", "before", "before", "modify", "instead of", "forbid"):
            case "modify":
                test, change = self.test(who, event), self.one("+= 1", "*= 2", f"-= {who}.pace")
                return f"  modify {about} when {test}: power {change}\n"
            case "forbid":
                return f'  forbid {about} when {self.test(who, event)} and 1d3 == 1: "no"\n'
            case "instead of":
                test = f"{self.test(who, event)} and {self.test(who, event)}"
                body = self.one("", f"if {self.test(who, event)}: ") + self.statement(who, event)
                return f"  instead of {about} when {test} first:\n    {body}\n"
            case "before":
                stop = self.one("cancel", "cancel action")
                extras = "power += 1", f"if 1d4 == 1: {stop}"
                return self.rule(f"before {about}", who, [self.one(*extras)], event)
        return self.rule(f"on {about}", who, ["reroll roll"] * (event == "aim"), event)

    def moment(self, holder):
        turn = self.one("my turn" if holder else "anyone's turn", "anyone's turn")
        edge = self.one("start", "end")
        match self.one(turn, turn, "round", "encounter", "clock"):
            case "clock":
                return self.rule("at every 12 seconds", holder or "creatures.last")
            case "round" | "encounter" as period:
                return self.rule(f"at {edge} of {period}", holder or "creatures.first")
        skip = ["if 1d3 == 1: skip"] * (edge == "start")
        return self.rule(f"at {edge} of {turn}", "me" if turn == "my turn" else "it", skip)

    def watcher(self, holder):
        who, name = holder or "it", self.one(*CONDITIONS)
        field = self.one("hp", "hp", "might", "max_hp", "guards")
        moved = self.one(f"give {name} to", f"take {name} from")
        header = self.one(
            f"change of {holder or 'anyone'}.{field}", f"{moved} {holder or 'anyone'}"
        )
        return self.rule(f"on {header}", who)

    def modifier(self, holder):
        whom = self.one(holder or "anyone", holder or "anyone", "anyone")
        who = "me" if whom == "me" else "it"
        test = self.one("", f" when {self.steady_test(who)}")
        change = self.one("might += 1", "might *= 2", "pace += 2", "max_hp -= 4")
        return f"  modify {whom}{test}: {change}\n"

    def number(self, who, event):
        field = self.one("hp", "might", "reach", "backing", "swings", "guards", "luck", "pace")
        steps = "aim.roll", "strike.power", "wound.power", "cheer.power", "round", "1d4"
        return self.one(
            f"{who}.{field}", f"{who}.{field}", self.one(*steps), *["power"] * bool(event)
        )

    def steady_test(self, who):
        held = f"{who} has {self.one(*CONDITIONS)}"
        figures = f"{who}.hp < 15", f"{who}.might > 2", f"{who}.reach > 4", f"{who}.guards > 0"
        return self.one(held, f"not ({held})", "round > 1", f"{who} == active", *figures)

    def test(self, who, event=None):
        compared = f"{self.number(who, event)} {self.one('<', '>')} {self.one(1, 2, 3)}"
        under_way = f"{self.one(*EVENTS)}.under_way"
        return self.one(self.steady_test(who), self.steady_test(who), compared, under_way)

    def statement(self, who, event=None):
        note = f"{who}.tally = mix({who}.tally, {self.number(who, event)})"
        name, other = self.one(*CONDITIONS), "creatures.last"
        ends = (
            *("for 1 round", "for 2 turns", "for 9 seconds", f"until end of {who}'s next turn"),
            *(
                f"until wound to {who}",
                "until cheer",
                f"while {self.steady_test(who)} for 3 rounds",
            ),
        )
        return self.one(
            *[note] * 5,
            *[f"give {name} to {who} {self.one(*ends)}"] * 3,
            f"take {name} from {who}",
            f"{who}.{self.one('guards', 'luck', 'hp')} -= 1",
            f"{who}.{self.one('hp', 'might', 'pace')} += 1",
            f"cheer by {who}",
            f"wound 1 to {other} by {who} with none",
            f"after 1 round: {who}.tally = mix({who}.tally, round)",
            f'require {self.test(who, event)} else "stuck"',
            self.one(f"reorder {who} after {other}", "if round == 1: summon Imp(side: red)"),
        )
