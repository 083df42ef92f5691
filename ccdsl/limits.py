"""Limits, all far above real play, that keep any pack or command from hanging the table."""

MAX_DICE = 100_000
MAX_SIDES = 1_000_000
NUMBER_DIGITS = 100
NUMBER_BOUND = 10**NUMBER_DIGITS
MAX_STEPS = 1_000_000
MAX_DEPTH = 100
MAX_LOOP_DEPTH = 15  # CPython compiles at most 20 nested blocks, and a rule's frame takes some.
MAX_CREATURES = 10_000
MAX_LENGTH = 1_000_000
MAX_PACK_BYTES = 10_000_000
