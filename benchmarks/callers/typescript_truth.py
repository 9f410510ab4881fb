"""The truth about a TypeScript project. The kit asks the native compiler; this is the other one."""

import json
import subprocess
from pathlib import Path

from benchmarks.callers.truth import Function

CHECKER = "typescript@5.9.3"
SUFFIXES = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs")


def functions(package, root, paths):
    done = subprocess.run(
        ["node", "--max-old-space-size=6000", Path(__file__).with_suffix(".cjs"), package],
        cwd=root,
        input=json.dumps(paths).encode(),
        stdout=subprocess.PIPE,
        check=True,
    )
    return [Function.from_json(fields) for fields in json.loads(done.stdout)]
