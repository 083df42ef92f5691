"""The editor's declared capabilities, with the protocol's defaults for any it leaves out."""

from __future__ import annotations

from collections.abc import Sequence

import attrs
from lsprotocol import types
from pygls.capabilities import get_capability  # type: ignore[attr-defined]

_Completion = types.CompletionItemKind
_Symbol = types.SymbolKind


@attrs.frozen
class Capabilities:
    has_markdown_hover: bool
    has_nested_symbols: bool
    has_related_information: bool
    completion_kinds: Sequence[int]
    symbol_kinds: Sequence[int]

    @classmethod
    def of(cls, client: types.ClientCapabilities) -> Capabilities:
        formats = get_capability(client, "text_document.hover.content_format", None) or ()
        completions = "text_document.completion.completion_item_kind.value_set"
        symbols = "text_document.document_symbol.symbol_kind.value_set"
        nested = "text_document.document_symbol.hierarchical_document_symbol_support"
        related = "text_document.publish_diagnostics.related_information"
        return cls(
            types.MarkupKind.Markdown in formats[:1],  # They come in order of preference.
            bool(get_capability(client, nested, False)),
            bool(get_capability(client, related, False)),
            get_capability(client, completions, None) or range(_Completion.Reference + 1),
            get_capability(client, symbols, None) or range(_Symbol.Array + 1),
        )

    def completion_kind(self, kind: _Completion) -> _Completion | None:
        return kind if kind in self.completion_kinds else None

    def symbol_kind(self, kind: _Symbol) -> _Symbol:
        return kind if kind in self.symbol_kinds else _Symbol.Variable
