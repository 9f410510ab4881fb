"""A small project. tests/live/test_real_engines.py holds its table against the real GitNexus."""

from gitnexus_kit.api import decide_call
from gitnexus_kit.symbols.table import Defined, Linked, Symbols

FILES = {
    "lib/content.py": "def peek(data):\n    return len(data)\n\n\n"
                      "def encode(data):\n    return peek(data)\n",
    "lib/other.py": "def encode(data):\n    return data\n",
    "lib/__init__.py": "from lib.content import encode\n",
    "api.py": "from lib import encode\n\n\ndef upload(data):\n    return encode(data)\n",
    "cli.py": "from api import upload\n\n\ndef main():\n    return upload(1)\n",
    "bases.py": "class Disk:\n    def save(self):\n        pass\n\n\n"
                "class Cloud:\n    def save(self):\n        pass\n",
    "store.py": "from bases import Cloud, Disk\n\n\nclass Store(Disk):\n    pass\n",
    "job.py": "from store import Store\n\n\ndef run():\n    store = Store()\n    store.save()\n",
    "alone.py": "def alone():\n    return 1\n",
}  # fmt: skip
SYMBOLS = Symbols(
    [
        Defined("peek", "function", "lib/content.py", 1, 2),
        Defined("encode", "function", "lib/content.py", 5, 6),
        Defined("encode", "function", "lib/other.py", 1, 2),
        Defined("upload", "function", "api.py", 4, 5),
        Defined("main", "function", "cli.py", 4, 5),
        Defined("Disk", "class", "bases.py", 1, 3),
        Defined("save", "method", "bases.py", 2, 3),
        Defined("Cloud", "class", "bases.py", 6, 8),
        Defined("save", "method", "bases.py", 7, 8),
        Defined("Store", "class", "store.py", 4, 5),
        Defined("run", "function", "job.py", 4, 6),
        Defined("alone", "function", "alone.py", 1, 2),
    ],
    [
        Linked("lib/__init__.py", "lib/content.py", "imports"),
        Linked("api.py", "lib/__init__.py", "imports"),
        Linked("cli.py", "api.py", "imports"),
        Linked("store.py", "bases.py", "imports"),
        Linked("job.py", "store.py", "imports"),
        Linked("lib/content.py", "lib/content.py", "calls", "peek", "encode", 1, 5),
        Linked("api.py", "lib/content.py", "calls", "encode", "upload", 5, 4),
        Linked("cli.py", "api.py", "calls", "upload", "main", 4, 4),
        Linked("store.py", "bases.py", "inherits", "Disk", "Store", 1, 4),
        Linked("job.py", "bases.py", "calls", "save", "run", 2, 4),
    ],
)
NEW_CALLER = "from lib.content import peek\n\n\ndef size(data):\n    return peek(data)\n"
FOUR_FILES = ("api.py", "cli.py", "job.py", "store.py")


def replace(box, path, old, new):
    text = (box.root / path).read_text()
    assert old in text
    box.write(path, text.replace(old, new))


def judged(box, tool, **arguments):
    """The rule and the message, which the API and the hooks of a host must agree on."""
    verdict = decide_call(tool, arguments, box.root)
    session = str(len(box.events()))
    said = box.whole_call(f"mcp__gitnexus__{tool}", arguments, host="codex", session_id=session)
    assert said == (verdict.action, verdict.message)
    return verdict.rule, verdict.message
