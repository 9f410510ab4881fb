"""Reads the text of a server's result, replaces it, and adds the kit's remarks to it."""

from __future__ import annotations

from gitnexus_kit.documents import table_at
from gitnexus_kit.proxy.jsonrpc import Message

STRUCTURED_KEY = "gitnexusKitWarning"
_LONG_ANSWER = 8000  # characters; clients cut long answers short, and a last block with them


def text_of(result: Message) -> str:
    blocks = result.get("content", result.get("contents"))
    texts = [
        block.get("text", table_at(block, "resource").get("text"))
        for block in (blocks if isinstance(blocks, list) else [])
        if isinstance(block, dict)
    ]
    return "\n".join(text for text in texts if isinstance(text, str))


def is_plain(result: Message) -> bool:
    """Whether one block of text is all that a tool's result holds."""
    blocks = result.get("content")
    if not isinstance(blocks, list) or len(blocks) != 1 or "structuredContent" in result:
        return False
    return isinstance(blocks[0], dict) and blocks[0].get("type") == "text"


def replace_text(result: Message, text: str) -> None:
    """For a result that `is_plain`."""
    result["content"][0]["text"] = text


def remark_on_tool(result: Message, remarks: str, schema_is_open: bool) -> None:
    _add_block(result, "content", {"type": "text", "text": remarks})
    # Some clients show the model only the structured form when there is one.
    if schema_is_open and isinstance(result.get("structuredContent"), dict):
        result["structuredContent"][STRUCTURED_KEY] = remarks


def remark_on_resource(result: Message, remarks: str, uri: object) -> None:
    _add_block(result, "contents", {"uri": uri, "mimeType": "text/plain", "text": remarks})


def closed_schemas(tools: list[Message]) -> set[str]:
    """The tools whose structured result would fail the client's validation with one more key."""
    return {
        str(tool.get("name"))
        for tool in tools
        if table_at(tool, "outputSchema").get("additionalProperties", True) not in (True, {})
    }


def _add_block(result: Message, key: str, block: Message) -> None:
    blocks = result[key] if isinstance(result.get(key), list) else []
    result[key] = [block, *blocks] if len(text_of(result)) > _LONG_ANSWER else [*blocks, block]
