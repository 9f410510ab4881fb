"""The kit's idea of what GitNexus indexes, held against what it really does."""

import json
import os
from pathlib import Path

import pytest

from tests.support.sandbox import Sandbox

pytestmark = [pytest.mark.real, pytest.mark.usefixtures("real_gitnexus")]

FOLDER_NAMES = """3rdparty __mocks__ __pycache__ __snapshots__ __tests__ _build _next auto-generated
bin bower_components build cache coverage dist dist-packages eggs fixtures htmlcov jspm_packages
lib64 log logs monaco-workers node_modules obj out output parts sdist site-packages snapshots target
temp third_party tmp venv wheels Build builds env generated tests lib .hidden"""
FILES = """a.py empty.py tools/build Rakefile x.min.js x.bundle.js x.generated.ts x.Chunk.js a.lock
image.PNG data.csv blob.unknown CHANGELOG.md changelog.md LICENSE CONTRIBUTING.md package-lock.json
x.ts x.d.ts y.d.ts z.tsx z.d.ts m.mts m.d.mts .dot.py .restored/a.py tracked_but_ignored.py
CaseIgnored/a.py by_kit_file/a.py by_kit_file/keep.py by_exclude.py by_global.py nested/hidden.py
vendor/a.py vendor/node_modules/a.py src/vendor/a.py only/a.py only/keep.py only/sub/a.py
deep/a/b/c.py
deep/keep.ts anchored.py src/anchored.py named_like_folder.py sub/env2/a.py tool/env/lib/a.py
storage/framework/views/a.php storage/framework/b.php naïve.py #hash.py"""
GITIGNORE = """tracked_but_ignored.py\r
caseignored/
only/*
!only/keep.py
deep/**/*.py
/anchored.py
named_like_folder.py/
\\#hash.py
"""


@pytest.mark.posix
def test_every_rule(tmp_path):
    paths = FILES.split()
    paths += [f"{above}{name}/a.py" for name in FOLDER_NAMES.split() for above in ("", "src/")]
    box = Sandbox.create(tmp_path / "repo", dict.fromkeys(paths, "x = 1\n"))
    module = Sandbox.create(tmp_path / "module", {"inner.py": "x = 1\n"})
    box.git("-c", "protocol.file.allow=always", "submodule", "add", module.root, "module")
    box.write(".gitignore", "\ufeff" + GITIGNORE)
    box.write(".gitnexusignore", "by_kit_file/\n!by_kit_file/keep.py\n!vendor/\n!.restored/\n")
    box.write(".git/info/exclude", "by_exclude.py\n")
    box.write("nested/.gitignore", "hidden.py\n")
    box.write("tool/env/pyvenv.cfg", "")
    (Path.home() / "ignore").write_text("by_global.py\n")
    box.git("config", "--global", "core.excludesFile", "~/ignore")
    box.write("empty.py", "")
    box.write("untracked.py", "x = 1\n")
    box.write("at_limit.pyi", "#" * 524_288)
    box.write("over_limit.pyi", "#" * 524_289)
    box.write(os.fsdecode(b"caf\xe9.py"), "x = 1\n")
    (box.root / "link.py").symlink_to("a.py")
    (box.root / "broken.py").symlink_to("nowhere")
    (box.root / "linked_folder").symlink_to("lib")
    kinds = {path.rpartition("/")[2].rpartition(".")[2] for path in [*paths, "a.pyi", "a.cfg"]}
    box.configure(sourceExts=sorted(kinds))

    box.run("gitnexus", "analyze", "--index-only")
    assert box.status()["state"] == "fresh"
    file = box.root / ".gitnexus/gitnexus.json"
    fields = json.loads(file.read_text())
    file.write_text(json.dumps({**fields, "fileHashes": {}}))
    assert box.status()["drift"]["added"] == sorted(fields["fileHashes"])
    assert {"vendor/a.py", "module/inner.py", "nested/hidden.py"} <= fields["fileHashes"].keys()
    assert "src/build/a.py" not in fields["fileHashes"]
