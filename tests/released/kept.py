"""A sample: the files that a release left behind, without what belongs to one machine.

It is a JSON object from a path to `text`, `base64` or `link`, and `executable`. A path starts at
the repository, or with `~/`. A release has a sample of its own only where it wrote something new.
"""

import base64
import hashlib
import json
import os
import re
import sys
import time
from pathlib import Path

from tests.support.sandbox import BIN, STANDIN

SAMPLES = Path(__file__).with_name("samples")
FIRST, SECOND = RELEASES = ("7996db5", "cc0a1cf")
_DIGEST = re.compile(r"<sha256 of ([^>]+)>")


def _places(box, programs):
    return {
        "<programs>": str(programs),
        "<python>": sys.executable,
        "<standin>": str(STANDIN),
        "<root>": str(box.root),
        "<home>": str(Path.home()),
    }


def located(box, name):
    return box.root / os.path.expanduser(name)


def keep(sample, box, names, programs, release):
    places, entries = _places(box, programs), {}
    for name in names:
        if located(box, name).is_symlink():
            entries[name] = {"link": os.readlink(located(box, name))}
    contents = {name: located(box, name).read_bytes() for name in sorted({*names} - {*entries})}
    digests = {f"<sha256 of {n}>": hashlib.sha256(data).hexdigest() for n, data in contents.items()}
    for name, data in contents.items():
        try:
            text = data.decode()
        except UnicodeDecodeError:
            assert not any(place.encode() in data for place in places.values()), name
            entries[name] = {"base64": base64.b64encode(data).decode()}
            continue
        # The install record has the digests of files that hold this machine's paths.
        for placeholder, value in (places | digests).items():
            text = text.replace(value, placeholder)
        entries[name] = {"text": re.sub(r'(?<="until":)[\d.]+', "<in an hour>", text)}
        if os.access(located(box, name), os.X_OK):
            entries[name]["executable"] = True
    (SAMPLES / release / f"{sample}.json").write_text(json.dumps(entries, indent=1) + "\n")


def load(sample, release=FIRST):
    return json.loads((SAMPLES / release / f"{sample}.json").read_text())


def hooks(name, shared):
    """The `hooks` of a host's file. With --shared, the release ran the guard by its name."""
    text = load("wiring")[name]["text"]
    if shared:
        text = re.sub(r"<programs>/python -Ic '[^#]*# ([\w-]+)'", r"\1", text)
    return json.loads(text.replace("<programs>", str(BIN)))["hooks"]


def restore(sample, box, release=FIRST):
    """Puts the files in place, as if the kit under test had since replaced the released one."""
    entries = load(sample, release)
    values = {**_places(box, BIN), "<in an hour>": str(time.time() + 3600)}

    def content(name):
        if "base64" in entries[name]:
            return base64.b64decode(entries[name]["base64"])
        text = entries[name]["text"]
        for placeholder, value in values.items():
            text = text.replace(placeholder, value)
        return _DIGEST.sub(lambda of: hashlib.sha256(content(of[1])).hexdigest(), text).encode()

    for name, entry in entries.items():
        if "link" in entry:
            located(box, name).parent.mkdir(exist_ok=True)
            located(box, name).symlink_to(entry["link"])
            continue
        file = box.write(located(box, name), content(name))
        file.chmod(0o755 if entry.get("executable") else 0o644)
        os.utime(file, (time.time() - 600,) * 2)
