"""A clone of a real repository with a real index, and edits that fit its language."""

import argparse
import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

from benchmarks.trees import Tree
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.symbols import table
from gitnexus_kit.text import is_test
from tests.support.environment import clean_variables
from tests.support.sandbox import Sandbox
from tests.support.tools import tool

THIS_REPOSITORY = Path(__file__).parent.parent
_FUNCTIONS = {
    ".py": "\n\ndef {name}():\n    return {value}\n",
    ".ts": "\nexport function {name}() {{\n  return {value};\n}}\n",
    ".js": "\nfunction {name}() {{\n  return {value};\n}}\n",
    ".go": "\nfunc {name}() any {{\n\treturn {value}\n}}\n",
}


class Project(Tree):
    @classmethod
    def of(cls, repository, root, at="HEAD", **settings):
        Sandbox(root.parent).git("clone", "-q", "--shared", repository, root)
        project = cls(root)
        project.git("reset", "-q", "--hard", at)
        project.configure(
            autoRefresh=False, embeddings=False, engineCommand=[str(tool("gitnexus"))], **settings
        )
        project.kit("init", "--host", "claude", "--yes")
        project.functions = project._functions()
        return project

    def _functions(self):
        """By file, a top-level function whose name no other definition has."""
        symbols = table.open_latest(git_repo.find(str(self.root)), "gitnexus")
        by_file = {}
        for path in self.git("ls-files").splitlines():
            if os.path.splitext(path)[1] in _FUNCTIONS and not is_test(path):
                lines = (self.root / path).read_text(errors="replace").split("\n")
                for defined in symbols.outline(path):
                    is_unique = len(symbols.defined(defined.name)) == 1
                    is_indented = lines[defined.start_line - 1][:1].isspace()
                    if defined.kind == "function" and is_unique and not is_indented:
                        by_file.setdefault(path, defined.name)
        assert len(by_file) >= 10, "it takes ten files of Python, TypeScript, JavaScript or Go"
        return by_file

    def add_function(self, path, name, value):
        self.edit(path, text=_FUNCTIONS[os.path.splitext(path)[1]].format(name=name, value=value))


@contextmanager
def scratch_for(command, description, words):
    """For a command that takes REPO [COMMIT]. Gives the arguments of `Project.of`."""
    parser = argparse.ArgumentParser(
        prog=f"python -m benchmarks {command}", description=description
    )
    parser.add_argument("repository", type=Path)
    parser.add_argument("commit", nargs="?", default="HEAD")
    options = parser.parse_args(words)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        variables = clean_variables(folder / "home")
        os.environ.clear()
        os.environ.update(variables)
        yield options.repository.resolve(), folder / command, options.commit
