"""Asks a language's compiler or checker for the errors of some files. It installs nothing."""

import json
import re
import subprocess
import venv
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from gitnexus_kit import documents

_NO_SUCH_MODULE = re.compile(r"import-not-found|TS2307|could not import|doesnt\.exist")
_FAILED_IMPORT = re.compile(r"TS(2305|2307|2459|2613|2614|2724|1192)$")
_HERE = Path(__file__).parent


class Error(NamedTuple):
    line: int
    code: str
    message: str


class Compiler:
    name = ""
    endings = ()
    other_endings = ()  # of files that are never undone, but can be broken
    # The kinds of error that are told apart, as patterns for a code and its message.
    kinds = ()

    def __init__(self, box, scratch):
        self._box, self._scratch = box, scratch

    @classmethod
    def kind_of(cls, error):
        for kind, pattern in cls.kinds:
            if re.search(pattern, f"{error.code} {error.message}"):
                return kind
        return "type or other"

    @classmethod
    def is_of_use(cls, error):
        """Whether it is about a name or a call, and not about a library that is not installed."""
        is_of_module = _NO_SUCH_MODULE.search(f"{error.code} {error.message}")
        return cls.kind_of(error) in dict(cls.kinds) and not is_of_module

    def close(self):
        pass

    def _matches(self, argv, pattern, failed_from):
        done = self._box.run(*argv, check=False)
        if not 0 <= done.returncode < failed_from:
            raise RuntimeError(f"{argv[0]} failed: {done.stdout}{done.stderr}")
        errors = defaultdict(list)
        for path, line, code, message in re.findall(pattern, done.stdout, re.MULTILINE):
            errors[path].append(Error(int(line), code, message))
        return errors


class Ty(Compiler):
    name, endings = "python", (".py",)
    kinds = (
        ("name", "^(unresolved-|import-not-found|missing-module-member|missing-attribute)"),
        ("call", "^(missing-argument|unknown-argument|too-many-pos|parameter-already|positional-)"),
        ("override", "override|abstract"),
    )

    def errors(self, paths):
        empty = self._scratch / "no-packages"
        if not empty.exists():
            venv.create(empty, symlinks=True)
        argv = ("ty", "check", "--python", empty, "--output-format", "concise")
        argv += ("--python-platform", "all", *paths)  # or code for other systems counts as dead
        return self._matches(argv, r"^(.+?):(\d+):\d+: error\[(.*?)\] (.*)", 2)


class Tsc(Compiler):
    name, endings, other_endings = "typescript", (".ts", ".tsx"), (".js", ".jsx", ".mjs")
    kinds = (
        ("name", r"^TS(2304|2305|2307|2339|2341|2445|2459|2551|2552|2613|2614|2694|2724|1192) "),
        ("call", r"^TS(2554|2555|2575) "),
        ("override", r"^TS(2415|2416|2420|2515|2654|4113) "),
    )

    def errors(self, paths):
        # The same options for every commit: old ones name options and packages that are gone.
        options = {"strict": True, "noEmit": True, "skipLibCheck": True, "types": []}
        options |= {"target": "esnext", "module": "preserve", "jsx": "preserve"}
        options |= {"allowImportingTsExtensions": True, "checkJs": True, "paths": self._paths()}
        config = self._scratch / "tsconfig.json"
        files = [str(self._box.root / path) for path in paths]
        config.write_text(json.dumps({"compilerOptions": options, "files": files}))
        argv = ("tsc", "--pretty", "false", "--singleThreaded", "-p", config)
        errors = self._matches(argv, r"^(\S.*?)\((\d+),\d+\): error (\w+): (.*)", 3)
        for path in errors:
            if path.endswith(self.other_endings):  # its types are only guessed
                errors[path] = [each for each in errors[path] if _FAILED_IMPORT.match(each.code)]
        return errors

    def _paths(self):
        """The project's own aliases."""
        config = self._box.root / "tsconfig.json"
        written = documents.parse(config.name, config.read_text()) if config.exists() else {}
        own = documents.table_at(written, "compilerOptions")
        base = self._box.root / own.get("baseUrl", "")
        aliases = own.get("paths", {})
        return {alias: [str(base / each) for each in aliases[alias]] for alias in aliases}


class _Kept(Compiler):
    """A program that stays: for each line of paths it prints the errors, and then an empty line."""

    argv = ()
    _process = None

    def errors(self, paths):
        if self._process is None:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
            self._process = subprocess.Popen(self.argv, cwd=self._scratch, **pipes)
        print(self._box.root, *paths, sep="\t", file=self._process.stdin, flush=True)
        errors = defaultdict(list)
        while (row := self._process.stdout.readline()) != "\n":
            if not row:
                raise RuntimeError(f"{self.argv[0]} failed on {paths[0]}")
            relative = row.rstrip("\n").replace(f"{self._box.root}/", "")
            path, line, code, message = relative.split("\t", 3)
            errors[path].append(Error(int(line), code, message))
        return errors

    def close(self):
        if self._process:
            self._process.communicate()


class GoTypes(_Kept):
    name, endings = "go", (".go",)
    argv = ("go", "run", _HERE / "errors.go")
    kinds = (
        ("name", "undefined|unknown field|could not import|not exported"),
        ("call", "(not enough|too many) arguments|assignment mismatch"),
        ("override", "missing method|wrong type for method"),
        ("declared twice", "redeclared|already declared|other declaration"),
    )


class Javac(_Kept):
    name, endings = "java", (".java",)
    argv = ("java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", _HERE / "Errors.java")
    kinds = (
        ("name", r"cant\.resolve|doesnt\.exist|report\.access|not\.def\.public"),
        ("call", r"^(?!.*mismatch).*differ in length"),
        ("override", r"override"),
    )


COMPILERS = {compiler.name: compiler for compiler in (Ty, Tsc, GoTypes, Javac)}
