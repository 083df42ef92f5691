"""Says which faces pass a `<` or `>` in typed dice, since other rollers count the number itself."""

from ccdsl.dice import passing_faces, read_modifiers
from ccdsl.syntax.lexemes import DICE_HEAD, lexeme_at, written_sides


def face_notes(text: str) -> list[str]:
    """`text` is a command or an expression that has been read without a mistake."""
    notes: list[str] = []
    position = 0
    while (lexeme := lexeme_at(text, position, len(text)))[0] != "end":
        kind, start, position = lexeme
        head = DICE_HEAD.match(text, start, position)
        if head and kind == "dice_word" and {"<", ">"} & set(tail := text[head.end() : position]):
            notes += passing_faces(written_sides(head), read_modifiers(tail))
    return list(dict.fromkeys(notes))
