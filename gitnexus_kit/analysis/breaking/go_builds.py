"""Go files that are not built together with the code that has changed."""

from __future__ import annotations

from functools import cached_property

from gitnexus_kit.analysis.breakage import Break
from gitnexus_kit.analysis.project import Project, folder_of, join, upwards
from gitnexus_kit.analysis.rules import go_modules


class GoBuilds:
    def __init__(self, project: Project) -> None:
        self._project = project

    def is_apart(self, broken: Break) -> bool:
        if not broken.path.endswith(".go"):
            return False
        # Go builds nothing in such a folder, and its files are often wrong on purpose.
        if "testdata" in folder_of(broken.path).split("/"):
            return True
        user, owner = map(self._modules.root_of, (broken.path, broken.was_in))
        if user is None or owner is None or user == owner:
            return False
        return self._takes_release(user, owner)

    def _takes_release(self, user: str, owner: str) -> bool:
        """Whether one module takes the other as it was published, and not from the checkout."""
        workspaces = [join(folder, "go.work") for folder in upwards(user)]
        if not self._project.paths.isdisjoint(workspaces):
            return False
        address = go_modules.parse(self._go_mod(owner)).address
        return address in go_modules.libraries(self._go_mod(user))

    def _go_mod(self, root: str) -> str:
        return self._project.text(join(root, go_modules.MANIFEST))

    @cached_property
    def _modules(self) -> go_modules.Modules:
        return go_modules.Modules(self._project)
