"""Escaping a user's text for Markdown."""

import re

_SPECIAL = re.compile(
    r"[\\`*_\[\]<>&|#~$@{}]"  # These mean something anywhere,
    r"|^[-+=:]"  # these start a list or underline a heading,
    r"|:(?=//)|(?<=www)\.",  # and these make a link of an address.
    re.IGNORECASE,
)


def escaped(text: str) -> str:
    """Return text, on one line, that Markdown shows just as it is."""
    text = _SPECIAL.sub(r"\\\g<0>", " ".join(text.split()))
    return re.sub(r"^(\d+)([.)])", r"\1\\\2", text)  # `1.` would start a list too.
