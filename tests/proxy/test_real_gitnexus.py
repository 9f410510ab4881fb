"""The MCP SDK's own client, through the proxy, to the real GitNexus."""

import asyncio
import os

import pytest
from mcp import Client, MCPError, StdioServerParameters

from tests.support.sandbox import BIN

pytestmark = pytest.mark.real


def text_of(result):
    return "\n".join(block.text for block in result.content)


async def cycle(box):
    command = StdioServerParameters(
        command=str(BIN / "gitnexus-kit"), args=["mcp"], cwd=box.root, env=dict(os.environ)
    )
    async with Client(command, read_timeout_seconds=600) as client:

        async def impact(target):
            return await client.call_tool("impact", {"target": target, "direction": "upstream"})

        names = {tool.name for tool in (await client.list_tools()).tools}
        assert {"impact", "context", "note_add", "note_list"} <= names
        fresh = await impact("login")
        assert "src/app.py" in text_of(fresh)
        assert "gitnexus-kit" not in text_of(fresh)

        box.edit("src/app.py")
        warned = await impact("login")
        assert not warned.is_error
        assert "The code graph is behind 1 file: src/app.py" in text_of(warned)

        box.edit("src/auth.py")
        box.edit("src/db.py", text="\n\ndef newcomer():\n    return connect()\n")
        with pytest.raises(MCPError, match="behind 3 files"):
            await client.read_resource("gitnexus://repo/repo/clusters")
        box.configure(autoRefresh=True)
        blocked = await impact("newcomer")
        assert blocked.is_error
        assert "A refresh has started" in text_of(blocked)

        for _ in range(10):  # each retry waits for the refresh; a busy machine needs several
            if not (retried := await impact("newcomer")).is_error:
                break
        assert "Function:src/db.py:newcomer" in text_of(retried)
        assert "gitnexus-kit" not in text_of(retried)


def test_block_refresh_pass(box, real_gitnexus):
    box.configure(embeddings=False, autoRefresh=False)
    box.kit("refresh")
    asyncio.run(cycle(box))
    box.settle()
    assert (box.count("graphCalls"), box.count("staleAnswersWarned")) == (3, 1)
    assert box.count("driftRefreshBlocks") >= 2
    assert box.count("guardErrors") == 0
