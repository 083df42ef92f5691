"""Operations on numbers, lists, maps and text."""
