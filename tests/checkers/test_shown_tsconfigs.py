"""The kit's TypeScript must refuse what the project's own would. test_broken.py has the marks."""

import json

import pytest

from tests.analysis.test_broken import assert_as_marked, breaks_of
from tests.support.tools import tool

pytestmark = pytest.mark.real

LIBRARY = """export interface User { name«|?»: string }
export function fee(x: «number|string») {}
"""


def config(options=None, **keys):
    return json.dumps({"compilerOptions": options or {}, **keys})


def needs(version):
    return json.dumps({"devDependencies": {"typescript": version}})


def user(is_strict, module="./lib"):
    return f"""import {{ fee, type User }} from '{module}';
export const size = (user: User) => user.name.length;{" // BROKEN" if is_strict else ""}
fee(1); // BROKEN
"""


PROJECTS = {
    "no version is told": {"tsconfig.json": config(), "src/app.ts": user(is_strict=False)},
    "version 5, with comments": {
        "package.json": needs("^5.4.0"),
        "tsconfig.json": '\ufeff// Why\r\n{"compilerOptions": {"target": "es5",},}',
        "src/app.ts": user(is_strict=False),
    },
    "version 6": {
        "package.json": needs("~6.0.2"),
        "tsconfig.json": config(),
        "src/app.ts": user(is_strict=True),
    },
    "the installed version": {
        "package.json": needs("catalog:"),
        "node_modules/typescript/package.json": '{"version": "7.0.2"}',
        "tsconfig.json": config(),
        "src/app.ts": user(is_strict=True),
    },
    "strict from a library's config": {
        "node_modules/@tsconfig/strict/tsconfig.json": config({"strict": True}),
        "tsconfig.paths.json": config(),
        "tsconfig.json": config(extends=["@tsconfig/strict/tsconfig.json", "./tsconfig.paths"]),
        "src/app.ts": user(is_strict=True),
    },
    "only null checks": {
        "tsconfig.json": config({"strictNullChecks": True}),
        "src/app.ts": user(is_strict=True),
    },
    "a config that only refers to another": {
        "tsconfig.json": config(files=[], references=[{"path": "./tsconfig.app.json"}]),
        "tsconfig.app.json": config({"baseUrl": "src", "composite": True}, include=["src"]),
        "src/ui/app.ts": user(is_strict=False, module="lib"),
    },
    "baseUrl, and paths from there": {
        "base.json": config({"baseUrl": "src", "paths": {"@/*": ["*"]}, "strict": True}),
        "tsconfig.json": config({"moduleResolution": "node"}, extends="./base.json"),
        "src/ui/app.ts": user(is_strict=True, module="lib"),
        "src/ui/aliased.ts": user(is_strict=True, module="@/lib"),
    },
    "files that no config includes": {
        "tsconfig.json": config({"paths": {"@/*": ["./src/*"]}}, include=["src"]),
        "test/app.test.ts": user(is_strict=False, module="@/lib"),
        "tool/tsconfig.json": config({"strict": True}, files=["main.ts"]),
        "tool/main.ts": user(is_strict=True, module="../src/lib"),
        "tool/other.ts": user(is_strict=True, module="../src/lib"),
    },
    "global types that no config lists": {
        "node_modules/@types/host/index.d.ts": "declare const hostSize: number;\n",
        "tsconfig.json": config(),
        "src/app.ts": "import { fee } from './lib';\nfee(hostSize); // BROKEN\n",
    },
}


@pytest.mark.parametrize("name", PROJECTS)
def test_a_config_means_what_it_does_to_the_projects_own_compiler(tmp_path, name):
    tool("typescript")
    files = {".gitignore": "node_modules\n", "src/lib.ts": LIBRARY, **PROJECTS[name]}
    breaks = breaks_of(tmp_path, files)
    assert_as_marked(files, breaks.found)
    assert not breaks.unchecked
