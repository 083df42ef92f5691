"""A rules language, interpreter and prompt for tabletop game masters."""

from ccdsl.errors import Error, Refusal
from ccdsl.table.table import Table

__all__ = ["Error", "Refusal", "Table"]
