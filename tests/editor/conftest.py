"""An editor in miniature, on pytest-lsp's client. In a text, `▮` marks the cursor."""

import asyncio
import os
import re
from pathlib import Path

import pytest
import pytest_lsp
from lsprotocol import types as lsp

ROOT = Path(__file__).resolve().parents[2]
BP = os.environ.get("BP", str(ROOT / "target/debug/bp"))
PATIENCE = 15


def position(before):
    """The protocol's position of the end of `before`."""
    lines = re.split("\r\n|\r|\n", before)
    return lsp.Position(len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2)


def offset(text, at):
    start = [0, *(end.end() for end in re.finditer("\r\n|\r|\n", text))][at.line]
    units = text[start:].encode("utf-16-le")[: 2 * at.character]
    return start + len(units.decode("utf-16-le"))


def edited(text, edits):
    spans = [(offset(text, it.range.start), offset(text, it.range.end)) for it in edits]
    for (start, end), edit in sorted(zip(spans, edits), key=lambda it: it[0])[::-1]:
        text = text[:start] + edit.new_text + text[end:]
    return text


class Document:
    def __init__(self, client, uri, text):
        self.client, self.uri, self.version = client, uri, 1
        self.id = lsp.TextDocumentIdentifier(uri)
        self._hold(text)
        client.open.add(self)
        item = lsp.TextDocumentItem(uri, "bp", self.version, self.text)
        client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))

    def _hold(self, text):
        self.text, self.cursor = text.replace("▮", ""), position(text.split("▮")[0])

    def change(self, text, changes=None):
        self._hold(text)
        self.version += 1
        self.client.text_document_did_change(
            lsp.DidChangeTextDocumentParams(
                lsp.VersionedTextDocumentIdentifier(self.version, self.uri),
                changes or [lsp.TextDocumentContentChangeWholeDocument(self.text)],
            )
        )

    def close(self):
        self.client.open.remove(self)
        self.client.text_document_did_close(lsp.DidCloseTextDocumentParams(self.id))

    def at(self, span):
        return self.text[offset(self.text, span.start) : offset(self.text, span.end)]

    async def diagnostics(self, codes=None):
        """Those of this version; with `codes`, it waits until they are just these."""
        return await published(self.client, self.uri, self.version, codes)

    async def hover(self):
        params = lsp.HoverParams(self.id, self.cursor)
        hover = await self.client.text_document_hover_async(params)
        return hover and hover.contents.value

    async def cost(self):
        async with asyncio.timeout(PATIENCE):
            while "still being worked out" in (hover := await self.hover()):
                pass
        return hover

    async def definition(self):
        params = lsp.DefinitionParams(self.id, self.cursor)
        return await self.client.text_document_definition_async(params)

    async def completions(self):
        params = lsp.CompletionParams(self.id, self.cursor)
        found = await self.client.text_document_completion_async(params)
        return {it.label: it for it in sorted(found.items, key=lambda it: it.sort_text)}

    async def hinted(self):
        """The text as it is shown, with its inlay hints."""
        whole = lsp.Range(position(""), position(self.text))
        params = lsp.InlayHintParams(self.id, whole)
        hints = await self.client.text_document_inlay_hint_async(params)
        spans = [lsp.Range(it.position, it.position) for it in hints]
        return edited(
            self.text, [lsp.TextEdit(at, it.label) for at, it in zip(spans, hints)]
        )

    async def actions(self, only=None):
        """The text that each action at the cursor leaves, by its title."""
        at = lsp.Range(self.cursor, self.cursor)
        params = lsp.CodeActionParams(self.id, at, lsp.CodeActionContext([], only))
        actions = await self.client.text_document_code_action_async(params)
        return {
            it.title: edited(self.text, it.edit.changes[self.uri]) for it in actions
        }

    async def formatted(self):
        params = lsp.DocumentFormattingParams(self.id, lsp.FormattingOptions(4, True))
        return edited(
            self.text, await self.client.text_document_formatting_async(params)
        )


async def published(client, uri, version, codes):
    def is_awaited(params):
        is_current = params is not None and params.version == version
        return is_current and codes in (None, [it.code for it in params.diagnostics])

    try:
        async with asyncio.timeout(PATIENCE):
            while not is_awaited(client.published.get(uri)):
                await asyncio.sleep(0.005)
    except TimeoutError:
        pytest.fail(f"expected {codes}, but the last was {client.published.get(uri)}")
    return list(client.published[uri].diagnostics)


class Editor:
    def __init__(self, client, folder):
        self.client, self.folder = client, folder

    def open(self, text, name="main.bp"):
        return Document(self.client, (self.folder / name).as_uri(), text)

    def untitled(self, text):
        return Document(self.client, "untitled:Untitled-1", text)

    def save(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")

    async def diagnostics_of_closed(self, name, codes):
        return await published(self.client, (self.folder / name).as_uri(), None, codes)


def new_client():
    client = pytest_lsp.LanguageClient()
    client.open, client.published, client.refreshes = set(), {}, asyncio.Event()

    @client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    def publish(params):
        client.published[params.uri] = params

    @client.feature(lsp.WORKSPACE_INLAY_HINT_REFRESH)
    def refresh(params):
        client.refreshes.set()

    return client


@pytest_lsp.fixture(
    config=pytest_lsp.ClientServerConfig([BP, "lsp"], new_client), scope="session"
)
async def client(lsp_client: pytest_lsp.LanguageClient):
    capabilities = pytest_lsp.client_capabilities("visual-studio-code")
    capabilities.workspace.inlay_hint = lsp.InlayHintWorkspaceClientCapabilities(True)
    await lsp_client.initialize_session(lsp.InitializeParams(capabilities))
    yield
    await lsp_client.shutdown_session()


@pytest.fixture
def editor(client, tmp_path):
    folder = tmp_path / "my bots é"
    folder.mkdir()
    client.refreshes.clear()
    yield Editor(client, folder)
    for document in list(client.open):
        document.close()
