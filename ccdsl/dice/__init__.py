"""What dice notation means. Exact odds are in `distribution`, which is imported on demand."""

from ccdsl.dice.ambiguity import check_unambiguous, passing_faces
from ccdsl.dice.amounts import Amount, by_parts, types_of, with_type
from ccdsl.dice.data import from_data, roll_from_data, roll_to_data, to_data
from ccdsl.dice.faces import Faces, RandomFaces, check_face
from ccdsl.dice.formula import Formula, combine, constant, labelled, larger, pool, smaller
from ccdsl.dice.parts import maximum, minimum, only_dice, rerolling, sides_of, swapping
from ccdsl.dice.pool_modifiers import MODIFIER_PATTERN, Modifier, read_modifiers
from ccdsl.dice.quick import quick_roller
from ccdsl.dice.rolls import FacesNeeded, Roll, Which, reroll, roll
from ccdsl.dice.totals import stated

__all__ = [
    "MODIFIER_PATTERN",
    "Amount",
    "Faces",
    "FacesNeeded",
    "Formula",
    "Modifier",
    "RandomFaces",
    "Roll",
    "Which",
    "by_parts",
    "check_face",
    "check_unambiguous",
    "combine",
    "constant",
    "from_data",
    "labelled",
    "larger",
    "maximum",
    "minimum",
    "only_dice",
    "passing_faces",
    "pool",
    "quick_roller",
    "read_modifiers",
    "reroll",
    "rerolling",
    "roll",
    "roll_from_data",
    "roll_to_data",
    "sides_of",
    "smaller",
    "stated",
    "swapping",
    "to_data",
    "types_of",
    "with_type",
]
