"""An example of each form of the language, for hints."""

from ccdsl.names import listing

COMMAND_IN_PACK = (
    "This is a command, and a pack holds only declarations.",
    'Put it in a rule, under `example "…":`, or in a .play script.',
)

EXAMPLES = {
    "action": ["action wave(target: creature, by waver: creature):"],
    "add": ["add Owl", "add 3 Owl", "add Ana: creature(speed: 3)"],
    "after": ["after 3 rounds:"],
    "allot": ["allot 7 points among options"],
    "always": ["always retry for Ana", "always ask retry"],
    "at": ["at start of my turn:", "at end of round:", "at every 4 hours:"],
    "before": ["before wave by me when speed > 0:"],
    "change": ["change kind creature:"],
    "choose": ["choose friend from allies"],
    "define": ["define tired = speed < 2"],
    "dice": ["dice 10 10 3"],
    "end": ["end this", "end timer 3"],
    "enum": ["enum season: spring, summer"],
    "event": ["event wave(target: creature, by waver: creature):"],
    "example": ['example "What it shows":'],
    "expect": ["expect Ana.speed == 3", "expect refused wave Bo"],
    "seed": ["seed 7"],
    "answer": ['answer "6 1 4"'],
    "export": ['export "night.md"'],
    "for": ["for each friend in allies:"],
    "forbid": ['forbid wave when speed < 1: "Too slow"'],
    "formerly": ["formerly field pace, now speed", "formerly state oil in Lamp, now fuel"],
    "give": ["give Lamp to Ana for 3 rounds", "give Lamp to Ana until end of round"],
    "if": ["if speed > 3:"],
    "instead": ["instead of wave by me:"],
    "kind": ["kind lamp:", "kind lamp is tool:"],
    "let": ["let total = 2d6"],
    "load": ['load "night.ccsave"'],
    "log": ["log", "log 20"],
    "may": ['may retry "Try again?" default no:'],
    "modify": ["modify me: speed += 1"],
    "note": ["note The bridge is out"],
    "odds": ["odds 2d6", "odds Ana.speed after next; next"],
    "offer": ["offer boldly:"],
    "on": ["on wave by me when speed > 0:", "on change of me.speed:"],
    "option": ["option long_nights = yes"],
    "pack": ['pack marsh "Marsh rules"'],
    "print": ["print Ana.speed"],
    "real": ["real dice on", "real dice off for Ana"],
    "redo": ["redo", "redo 3"],
    "remove": ["remove Ana", 'remove rule "Long nights"'],
    "reorder": ["reorder Ana before Bo", "reorder Ana"],
    "repeat": ["repeat 3 times:"],
    "replace": ['replace rule "Long nights":'],
    "require": ['require speed > 0 else "Too slow"'],
    "reroll": ["reroll roll", "reroll lowest of roll"],
    "result": ["result total = 2d6"],
    "roll": ["roll 2d6 + 1", 'roll on "Weather"'],
    "rule": ['rule "Long nights":'],
    "say": ['say "{me} waves"'],
    "set": ["set Ana.speed = 3"],
    "show": ["show", "show Ana"],
    "state": ["state uses = 0", "state uses = 0 resets each turn"],
    "summon": ["summon Owl for 3 rounds"],
    "table": ['table "Weather" on 1d6:'],
    "take": ["take Lamp from target"],
    "turn": ["turn order: highest speed"],
    "undo": ["undo", "undo 3"],
    "use": ["use marsh", 'use "marsh.ccd"'],
    "wait": ["wait 2 hours"],
    "while": ["while speed > 0:"],
    "why": ["why", "why Ana.speed", 'why not "Long nights"'],
}


def usage_hint(word: str) -> str | None:
    if word not in EXAMPLES:
        return None
    return f"It is written like {listing(f'`{example}`' for example in EXAMPLES[word])}."
