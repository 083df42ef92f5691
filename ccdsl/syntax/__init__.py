"""Text to syntax trees: one grammar for packs, commands and dice."""

from ccdsl.syntax.layout import is_complete, split_commands
from ccdsl.syntax.parser import parse_command, parse_expression, parse_pack
from ccdsl.syntax.sources import read_source, text_source

__all__ = [
    "is_complete",
    "parse_command",
    "parse_expression",
    "parse_pack",
    "read_source",
    "split_commands",
    "text_source",
]
