import asyncio
import sys

import pytest
import pytest_lsp
from lsprotocol import types

GAME = """\
pack harbour "Life at the docks"

enum colour: red, green

kind thing:
  text: text = ""

kind lamp:
  colour: colour
  glow: number = 1

kind creature:
  speed: number = 3
  lamps: list of lamp

option foggy = no

action wave(friend: creature, by waver: creature, with light: lamp?):
  text: "Greets a friend."
  state warmth = 1
  may bow "Bow as well?" default no: warmth += 1
  friend.speed += warmth

event dash(goal: number, by runner: creature):
  result pace = 1d6
  define passed = pace >= goal

define twice(amount: number) = amount * 2

lamp "Old Lantern":
  text: "See ![it](picture.png) <b>shine</b>."
  colour: red

creature Gull:
  speed: 5

table "Sea state" on 1d2:
  1: "calm"
  2: "rough"

rule "Tail wind":
  on dash when foggy: runner.speed += 1
"""


class Editor:
    """A client with a folder of its own. A `|` in a text marks the cursor."""

    def __init__(self, client, folder):
        self.client, self.folder, self.versions = client, folder, {}

    def uri(self, name):
        return name if ":" in name else (self.folder / name).as_uri()

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")

    def type(self, text, name="mine.ccd"):
        uri, before = self.uri(name), text.partition("|")[0]
        text = text.replace("|", "")
        version = self.versions[uri] = self.versions.get(uri, 0) + 1
        if version == 1:
            item = types.TextDocumentItem(uri, "ccdsl", version, text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        else:
            self.client.text_document_did_change(
                types.DidChangeTextDocumentParams(
                    types.VersionedTextDocumentIdentifier(version, uri),
                    [types.TextDocumentContentChangeWholeDocument(text)],
                )
            )
        column = len(before.rpartition("\n")[2].encode("utf-16-le")) // 2
        position = types.Position(before.count("\n"), column)
        return {"text_document": types.TextDocumentIdentifier(uri), "position": position}

    def close(self, name):
        document = types.TextDocumentIdentifier(self.uri(name))
        del self.versions[document.uri]
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(document))

    async def shown_in(self, name):
        uri = self.uri(name)
        self.client.diagnostics.pop(uri, None)
        async with asyncio.timeout(60):
            while uri not in self.client.diagnostics:
                await asyncio.sleep(0.02)
        return list(self.client.diagnostics[uri])

    async def diagnostics(self, text, name="mine.ccd"):
        self.type(text, name)
        return await self.shown_in(name)

    async def completions(self, text, name="mine.ccd"):
        params = types.CompletionParams(**self.type(text, name))
        items = await self.client.text_document_completion_async(params)
        return {item.label: item for item in sorted(items, key=lambda item: item.sort_text)}

    async def hover(self, text, name="mine.ccd"):
        found = await self.client.text_document_hover_async(
            types.HoverParams(**self.type(text, name))
        )
        return found and found.contents.value

    async def definition(self, text, name="mine.ccd"):
        params = types.DefinitionParams(**self.type(text, name))
        return await self.client.text_document_definition_async(params)

    async def symbols(self, text):
        params = types.DocumentSymbolParams(self.type(text)["text_document"])
        return await self.client.text_document_document_symbol_async(params)

    async def format(self, text, name="mine.ccd"):
        document = self.type(text, name)["text_document"]
        params = types.DocumentFormattingParams(document, types.FormattingOptions(4, False))
        return list(await self.client.text_document_formatting_async(params))


@pytest_lsp.fixture(
    scope="session",
    config=pytest_lsp.ClientServerConfig(server_command=[sys.executable, "-m", "ccdsl", "lsp"]),
)
async def client(lsp_client: pytest_lsp.LanguageClient):
    capabilities = pytest_lsp.client_capabilities("visual-studio-code")
    await lsp_client.initialize_session(types.InitializeParams(capabilities=capabilities))
    yield
    await lsp_client.shutdown_session()


@pytest.fixture
def editor(client, tmp_path):
    editor = Editor(client, tmp_path)
    editor.write("harbour.ccd", GAME)
    yield editor
    for uri in list(editor.versions):
        editor.close(uri)
    assert not client.messages, "The server reported a fault of its own."
