"""The lexer: turns one declaration or command into tokens.

`lexemes` finds the next word, number or sign, and this adds what depends on context: indentation
(as _NL, _INDENT and _DEDENT, and none inside brackets), names of several words, dice labels, and
the unquoted arguments of commands such as `note`. A token lists every terminal that it may stand
for, most likely first, and `backtracking` picks the one that parses.
"""

from __future__ import annotations

import re
from collections.abc import Container
from itertools import takewhile

import attrs

from ccdsl.dice import MODIFIER_PATTERN
from ccdsl.errors import Diagnostic, Source, Span
from ccdsl.limits import MAX_DEPTH, NUMBER_DIGITS
from ccdsl.names import name_key
from ccdsl.syntax import lexemes, words
from ccdsl.syntax.grammar import END
from ccdsl.syntax.lexemes import BLANK, end_of, lexeme_at
from ccdsl.syntax.splitting import indentation

_NAME_PIECE = re.compile(rf'{BLANK}*+(?:\w++|#\d++\b|[^\s"“”#])')
_MOST_NAME_PIECES = 16
_LONG_NUMBER = re.compile(rf"(?<!\d)\d{{{NUMBER_DIGITS + 1}}}")
_LABEL = re.compile(r"\[[^\[\]\n]*\]")
# A note that is one quoted text is read as such, so that it can hold placeholders.
_PROSE = re.compile(
    rf"(?:{BLANK}*+:(?={BLANK})|(?={BLANK})){BLANK}++"
    rf"(?!(?:{lexemes.TEXT}){BLANK}*+(?:#|\n|\Z))(\S(?:[^\n]*\S)?)"
)
_NEW_NAME = re.compile(rf"[^\n:()\[\]\"“„”#=,]*?[^\s:()\[\]\"“„”#=,](?={BLANK}*+:)")
_AVERAGED = re.compile(rf"{BLANK}*+\({BLANK}*+{lexemes.DICE_HEAD.pattern}[^()\n]*+\)(?!\w)")
_MODIFIERS = re.compile(MODIFIER_PATTERN, re.IGNORECASE)
_FILE = re.compile(
    rf"{BLANK}++([^\s\"“„”#][^\n\"“”#]*?\.(?i:ccd|ccsave|play|md))(?={BLANK}*+(?:#|\n|\Z))"
)
_ANY_FILE = re.compile(rf"{BLANK}++(?![-/]=)([^\s\"“„”#=+*:](?:[^\n#]*[^\s#])?)")
_FILE_FOR_PLAYERS = re.compile(
    rf"{BLANK}++([^\s\"“„”#][^\n\"“”#]*?)(?i:{BLANK}++for{BLANK}++players)(?={BLANK}*+(?:#|\n|\Z))"
)
_CHARACTER_TO_FILE = re.compile(
    rf"{BLANK}++(?:({lexemes.TEXT})|(?P<name>[^\s\"“„”#][^\n\"“”#]*?)){BLANK}++(?P<to>to)"
    rf"(?={BLANK}++[^\n#]*\.ccd[\"”]?{BLANK}*+(?:#|\n|\Z))",
    re.IGNORECASE,
)
_AMENDMENT = re.compile(rf"{BLANK}*+(\S(?:.*\S)?)", re.DOTALL)
_PACK_NAME = re.compile(rf"{BLANK}++(\w++(?:[-.]\w++)++)")
_TOPIC = re.compile(rf"{BLANK}++(\w[\w'’-]*+(?: [\w'’-]++)++)(?={BLANK}*+(?:#|\n|\Z))")
_DOTTED_NAME = re.compile(rf"{BLANK}++(\w[\w ]*+(?:\.\w++(?: \w++)*+)++)(?={BLANK}*+(?:#|\n|\Z))")
_LIST_OR_RANGE = re.compile(rf"{BLANK}++(\[[^\]\n]*+\]|\w[\w ]*+\.\. ?\w++(?: \w++)*+)")
_INVISIBLE_IN_WORD = re.compile(rf"{lexemes.INVISIBLE.pattern}++\w")
# What follows the colon tells `lamp Wick: glow: 3` from a field's name that lacks its quotes.
_MEMBER = rf"#|\n|\Z|\w++{BLANK}*+:|(?:{'|'.join(sorted(words.MEMBER_WORDS))})\b"
_INNER_THING = re.compile(
    rf"{BLANK}++(?:\w++|{lexemes.TEXT}){BLANK}*+(?:like\b|:{BLANK}*+(?:{_MEMBER}))", re.IGNORECASE
)
_COLON = re.compile(rf"{BLANK}*:")
_REST_IS_BLANK = re.compile(rf"{BLANK}*(?:#[^\n]*)?(?:\n|\Z)")
_WORD = ("VERB", "NAME")
_OPENS_STATEMENT = frozenset(["\n", ":", ";", "after", "refused", "secretly"])


@attrs.define
class Token:
    terminals: tuple[str, ...]  # In order of preference. A token with none is a mistake.
    text: str
    start: int
    end: int
    problem: Diagnostic | None = None

    def read_as(self, *terminals: str) -> Token:
        return attrs.evolve(self, terminals=terminals)

    def span(self, source: Source) -> Span:
        return Span(source, self.start, self.end)

    @property
    def is_layout(self) -> bool:
        return self.text == "\n"

    @property
    def is_word(self) -> bool:
        return (self.text[0].isalpha() and not self.is_dice) or "NAME" in self.terminals

    @property
    def is_dice(self) -> bool:
        return any(terminal.startswith("DICE_") for terminal in self.terminals)

    @property
    def opens(self) -> bool:
        return self.text in ("(", "[") or (self.is_dice and self.text.endswith("("))

    @property
    def closes(self) -> bool:
        return self.text in (")", "]") or self.terminals == ("DICE_CLOSE",)


def scan(span: Span, names: Container[str] = (), *, is_command: bool) -> list[Token]:
    """Return the span's tokens. `names` need no quotes in a command, `change` or `remove`."""
    return _Scanner(span, names, is_command).run()


def _is_in_sum(token: Token) -> bool:
    return token.is_dice or token.text in "+-*/()" or not _IN_SUMS.isdisjoint(token.terminals)


class _Scanner:
    def __init__(self, span: Span, names: Container[str], is_command: bool) -> None:
        self.source, self.text = span.source, span.source.text
        self.position, self.limit = span.start, span.end
        self.names, self.is_command = names, is_command
        self.has_names = bool(names)
        self.tokens: list[Token] = []
        self.last = Token((), "\n", span.start, span.start)
        self.margins: list[str] = []
        self.brackets: list[tuple[Token, int]] = []  # Each opener, and the index after it.
        self.piece_ends: list[int] = []  # Where a name that starts nearby could end.
        self.closed = 0  # The index of the first token inside the last closed brackets.

    def run(self) -> list[Token]:
        while True:
            kind, start, end = lexeme_at(self.text, self.position, self.limit)
            if kind == "end":
                return self.finish()
            self.position = end
            if kind == "newline":
                if not self.brackets:
                    self.end_line()
            elif kind in ("comment", "text") and (
                control := lexemes.CONTROL.search(self.text, start, end)
            ):
                self.emit((), *control.span())
                self.position = end
            elif kind == "comment":
                self.numbered_name()
            else:
                if self.last.is_layout:
                    self.indent(start)
                if not (
                    (self.is_command and kind == "word" and self.new_name(start, end))
                    or (self.has_names and self.declared_name(start, end))
                ):
                    self.piece(kind, start, end)

    def emit(self, terminals: tuple[str, ...], start: int, end: int, text: str = "") -> None:
        """Add a token and move past it. `text` is its standard spelling, if not what was typed."""
        self.last = Token(terminals, text or self.text[start:end], start, end)
        self.tokens.append(self.last)
        self.position = end

    def mark(self, terminal: str, position: int) -> None:
        self.last = Token((terminal,), "\n", position, position)
        self.tokens.append(self.last)

    def refuse(self, start: int, end: int, message: str, hint: str | None = None) -> None:
        problem = Diagnostic(Span(self.source, start, end), message, hint)
        self.last = Token((), self.text[start:end], start, end, problem)
        self.tokens.append(self.last)

    def end_line(self) -> None:
        if self.tokens and not self.is_command:  # Only a declaration's first line has bare names.
            self.names, self.has_names = (), False
        if not self.last.is_layout and self.last.terminals != ("BODY",):
            self.mark("_NL", self.last.end)

    def finish(self) -> list[Token]:
        self.end_line()
        for _ in self.margins[1:]:
            self.mark("_DEDENT", self.last.end)
        self.mark(END, self.last.end)
        return self.tokens

    def indent(self, start: int) -> None:
        if not self.margins and self.text.find("\n", start, self.limit) < 0:
            return  # A single line has no blocks. Skipping it keeps placeholders fast.
        margin, margins = indentation(self.text, start), self.margins
        if not margins:
            margins.append(margin)
        elif margin in margins:
            while margins[-1] != margin:
                margins.pop()
                self.mark("_DEDENT", start)
        elif margin.startswith(margins[-1]):
            margins.append(margin)
            self.mark("_INDENT", start)
        elif margins[-1].startswith(margin):
            message = "This line does not line up with any line above it."
            self.refuse(start, start + 1, message, "Indent the lines of one block equally.")
        else:
            message = "This line mixes tabs and spaces differently from the line above."
            self.refuse(start, start + 1, message, "Indent with spaces only, or with tabs only.")

    def numbered_name(self) -> None:
        """In a command, read `Owl #2` as the name `Owl2`, and not as `Owl` and a comment."""
        name, tokens = self.last, self.tokens
        number = self.is_command and lexemes.NUMBERED.match(self.text, name.end, self.limit)
        if not number or (len(tokens) > 1 and tokens[-2].text == "."):
            return
        is_quoted = "STRING" in name.terminals
        stem = name.text[1:-1] if is_quoted else name.text
        if name_key(stem + number[1]) in self.names or (
            name_key(stem) in self.names
            if is_quoted
            else "NAME" in name.terminals and stem.lower() not in words.KEYWORDS
        ):
            tokens.pop()
            # With no names given, as in the formatter, keep the typed spelling.
            self.emit(_WORD, name.start, number.end(), stem + number[1] if self.has_names else "")

    def new_name(self, start: int, first_end: int) -> bool:
        """Take all that stands between `add` and its colon as a name, such as `Jean-Luc`."""
        if self.brackets:
            return False
        has_count = self.last.is_dice or self.last.terminals == ("NUMBER",)
        *before, verb = [None, None, *self.tokens[-3:]][: -1 if has_count else None]
        if not verb or verb.terminals[:1] != ('"add"',):
            return False
        if before[-1] and before[-1].text.lower() not in _OPENS_STATEMENT:
            return False
        name = _NEW_NAME.match(self.text, start, self.limit)
        if not name or name.end() <= first_end or lexemes.CONTROL.search(name[0]):
            return False
        self.emit(("NAME",), *name.span())
        return True

    def declared_name(self, start: int, first_end: int) -> bool:
        """Take the longest declared name of several pieces that starts here."""
        amends = self.tokens and self.tokens[0].text.lower() in words.AMENDING_WORDS
        if not (self.is_command or amends):
            return False
        ends = self.piece_ends = [end for end in self.piece_ends if end > start]
        while len(ends) < _MOST_NAME_PIECES:
            piece = _NAME_PIECE.match(self.text, ends[-1] if ends else start, self.limit)
            if not piece:
                break
            ends.append(lexemes.word_end(self.text, piece.end(), self.limit))
        for end in reversed(ends):
            if end > first_end and (name := self.known_spelling(self.text[start:end])):
                self.emit(_WORD, start, end, name)
                return True
        return False

    def known_spelling(self, name: str) -> str | None:
        if "#" in name and name_key(name) not in self.names:
            name = lexemes.NUMBERED.sub(r"\1", name)
        return name if name_key(name) in self.names else None

    def piece(self, kind: str, start: int, end: int) -> None:
        if kind in ("word", "number", "dice_word") and _INVISIBLE_IN_WORD.match(
            self.text, end, self.limit
        ):
            self.emit((), end, end + 1)
        elif kind == "word" and self.is_times(start, end):
            self.emit(('"*"',), start, start + 1, "*")
        elif kind == "word":
            self.word(start, end)
        elif kind == "operator":
            self.operator(start, end)
        elif kind == "text":
            self.emit(("STRING", "VERB"), start, end)
        elif kind in _PLAIN_TERMINALS:
            self.emit(_PLAIN_TERMINALS[kind], start, end)
            if self.last.text in lexemes.QUOTES:  # Text left open runs to the end of its line.
                self.position = end_of(lexemes.REST_OF_LINE, self.text, end, self.limit)
        elif _LONG_NUMBER.search(self.text, start, end):
            self.refuse(start, end, f"A number can have at most {NUMBER_DIGITS} digits.")
        elif kind == "number" and _AVERAGED.match(self.text, end, self.limit):
            self.emit(("AVERAGE", "NUMBER"), start, end)
        else:
            terminal = kind.upper()
            follows_group = self.last.text == ")" and self.last.end == start
            if follows_group and self.text[start] in "dDｄＤ":
                terminal = terminal.removesuffix("_WORD") + "_SUFFIX"
            self.emit((terminal,), start, end)
            if kind == "dice_open":
                self.open()

    def is_times(self, start: int, end: int) -> bool:
        """Tell the `x` of `1d10x10` from a name. Not in `6x4d6`, which may mean six rolls."""
        if not lexemes.TIMES.match(self.text, start, self.limit) or not self.ends_dice():
            return False
        is_name = name_key(self.text[start:end]) in self.names or self.text.startswith(":", end)
        return self.last.end == start or not is_name

    def ends_dice(self) -> bool:
        if self.last.text == ")":
            return any(token.is_dice for token in self.tokens[self.closed :])
        return (self.last.is_dice and not self.last.opens) or self.last.terminals == ("LABEL",)

    def may_be_label(self, word: str) -> bool:
        """Tell whether a word follows a sum with dice in it, as in `1d8 + 3 fire`."""
        if self.last.terminals != ("NUMBER",):
            follows_sum = self.ends_dice() and self.last.terminals != ("LABEL",)
        else:
            terms = takewhile(_is_in_sum, reversed(self.tokens))
            follows_sum = any(token.is_dice for token in terms) or self.ends_a_term()
        if not follows_sum or not word.replace("_", "").isalpha():
            return False
        return word not in words.NEVER_A_LABEL and not _MODIFIERS.fullmatch(word)

    def ends_a_term(self) -> bool:
        """Tell the label of `7 fire to Orc` from the stray word of `wait 7 huors`."""
        _, start, end = lexeme_at(self.text, self.position, self.limit)
        before = self.tokens[-2].text.lower() if len(self.tokens) > 1 else ""
        if self.text[start:end] in ("to", "by", "with", "+", ")"):
            return before not in words.STATEMENT_WORDS
        return before in (":", "=", "+=", "-=", "+")

    def word(self, start: int, end: int) -> None:
        word, previous = self.text[start:end], self.last.text.lower()
        lower = word.lower()
        # A pack's action of this name comes first, since any line of it would also fit the keyword.
        is_shadowed = lower == "secretly" and lower in self.names
        if lower not in words.KEYWORDS or previous == "." or is_shadowed:
            if self.declares_inner_thing(previous, end):
                self.emit((*_WORD, "KIND"), start, end)
                return
            is_label = self.last.end < start and self.may_be_label(lower)
            self.emit((*_WORD, "LABEL_WORD") if is_label else _WORD, start, end)
            return
        keyword = (f'"{lower}"',)
        opens = previous in _OPENS_STATEMENT
        others = self.other_readings(lower if opens else word, end, previous)
        if not self.tokens and not self.is_command and lower in words.DECLARATION_WORDS:
            others = ()
        yields = opens and lower in words.YIELDING_WORDS and lower in self.names
        is_keyword_first = (opens or word == lower) and not yields
        self.emit(keyword + others if is_keyword_first else others + keyword, start, end)
        if (opens and lower != "as") or (previous, lower) in (("save", "as"), ("why", "not")):
            self.unquoted_argument(lower)

    def declares_inner_thing(self, previous: str, end: int) -> bool:
        opens_member = bool(self.tokens) and previous in ("\n", ":", "change", "replace")
        return opens_member and bool(_INNER_THING.match(self.text, end, self.limit))

    def other_readings(self, word: str, end: int, previous: str) -> tuple[str, ...]:
        names = self.names
        if word in words.RESERVED:
            is_name = word in names or _COLON.match(self.text, end, self.limit)
            return ("NAME",) if (is_name and word != "else") or previous == "help" else ()
        if word in words.STATEMENT_WORDS and previous not in ("passes", "fails"):
            return ("NAME",)
        is_taken = word in words.COMMAND_WORDS or word in words.DECLARATION_WORDS
        if is_taken and self.is_command and self.has_names and word not in names:
            return ("NAME",)
        return _WORD

    def unquoted_argument(self, word: str) -> None:
        """Take a note's text, or the name of a file, pack or topic, whatever words are in it."""
        if self.brackets:
            return
        forms = []
        if word == "export" and self.is_command and self.character_to_export():
            forms = [(_FILE, "PATH")]
        elif word == ":":
            forms = [(_AMENDMENT, "PROSE")]
        elif word == "note" and self.is_command:
            forms = [(_PROSE, "PROSE")]
        elif word in ("load", "export", "as") and self.is_command:
            is_action = word != "as" and (word in self.names or not self.has_names)
            forms = [(_FILE if is_action else _ANY_FILE, "PATH")]
            forms[:0] = [(_FILE_FOR_PLAYERS, "PATH")] if word == "export" else []
        elif word in ("help", "not") and self.is_command and word not in self.names:
            forms = [(_TOPIC, "NAME")] if word == "help" or len(self.tokens) == 2 else []
        elif word == "show" and self.is_command and word not in self.names:
            forms = [(_DOTTED_NAME, "NAME"), (_LIST_OR_RANGE, "NAME")]
        elif word in ("use", "pack") and len(self.tokens) == 1:
            forms = [(_FILE, "PATH"), (_PACK_NAME, "NAME")]
        for pattern, terminal in forms:
            match = pattern.match(self.text, self.position, self.limit)
            if match and not lexemes.CONTROL.search(match[1]):
                self.emit((terminal,), *match.span(1))
                return

    def character_to_export(self) -> bool:
        """Take the `Ana to` of `export Ana to ana.ccd`."""
        match = _CHARACTER_TO_FILE.match(self.text, self.position, self.limit)
        if not match or lexemes.CONTROL.search(match[0]):
            return False
        is_bare = bool(match["name"])
        self.emit(("NAME" if is_bare else "STRING",), *match.span("name" if is_bare else 1))
        self.emit(('"to"',), *match.span("to"))
        return True

    def operator(self, start: int, end: int) -> None:
        sign = self.text[start:end]
        if not sign.isascii():
            sign = lexemes.PLAIN_SPELLINGS.get(sign) or sign.translate(lexemes.PLAIN_SIGNS)
        touches = self.last.end == start
        if sign == "(":
            self.emit(("_CALL", '"("') if touches else ('"("', "_CALL"), start, end)
            self.open()
        elif sign == "[":
            label = self.follows_dice() and _LABEL.match(self.text, start, self.limit)
            if label and not lexemes.CONTROL.search(label[0]):
                self.emit(("LABEL",), start, label.end())
            else:
                self.emit(("_INDEX", '"["') if touches else ('"["',), start, end)
                self.open()
        elif sign in ")]":
            self.close(sign, start, end)
        else:
            if sign == ":" and ("NAME" in self.last.terminals or "STRING" in self.last.terminals):
                self.last.terminals += ("KEY",)
            self.emit((f'"{sign}"',), start, end, sign)
            if sign == ":" and self.is_command and self.opening() == _AMENDING:
                self.unquoted_argument(sign)
            elif sign == ":" and len(self.tokens) in (3, 4, 5, 6):
                self.deferred_body()

    def opening(self) -> list[tuple[str, ...]]:
        return [token.terminals[:1] for token in self.tokens[:4]]

    def follows_dice(self) -> bool:
        """Tell a label, as in `(1d6 + 2)[fire]`, from an index, as in `(a + b)[1]`."""
        if self.last.text != ")":
            return self.last.terminals[:1] in _LABELLED
        inside = self.tokens[self.closed :]
        is_call = self.closed > 1 and self.tokens[self.closed - 2].end == inside[0].start - 1
        if is_call and self.tokens[self.closed - 2].is_word:
            return False
        return any(token.is_dice for token in inside) or not any(token.is_word for token in inside)

    def open(self) -> None:
        opener = self.last
        self.brackets.append((opener, len(self.tokens)))
        if len(self.brackets) == MAX_DEPTH + 1:
            message = f"Brackets can be nested at most {MAX_DEPTH} deep."
            self.refuse(opener.start, opener.end, message, "Work out a part first, with `let`.")
            self.position = self.limit

    def close(self, sign: str, start: int, end: int) -> None:
        terminal = f'"{sign}"'
        if self.brackets:
            opener, self.closed = self.brackets.pop()
            if sign == ")" and opener.terminals[0].startswith("DICE"):
                terminal, end = "DICE_CLOSE", end_of(lexemes.DICE_TAIL, self.text, end, self.limit)
        self.emit((terminal,), start, end)

    def deferred_body(self) -> None:
        """Take the block of an example or a trial as one token, to be parsed when it runs."""
        opening = tuple(token.terminals[:1] for token in self.tokens[:-2])
        if opening[-1:] == (('"in"',),):  # As in `trial lamp in "a night raid":`.
            opening = opening[:-2]
        if opening in _DEFERRED_OPENINGS:
            start = end_of(_REST_IS_BLANK, self.text, self.position, self.limit)
            if self.text[start : self.limit].strip():
                self.emit(("BODY",), start, self.limit)


_AMENDING = [('"amend"',), ("NUMBER",), ('":"',)]
_DEFERRED_OPENINGS = {(('"example"',),), (('"trial"',),), (('"replace"',), ('"trial"',))}
_PLAIN_TERMINALS = {"yes_no": ("YESNO",), "possessive": ("_POSSESSIVE",), "stray": ()}
_IN_SUMS = frozenset(["NUMBER", "LABEL", "LABEL_WORD"])
_LABELLED = {("DICE_WORD",), ("DICE_SUFFIX",), ("DICE_CLOSE",), ("NUMBER",)}
