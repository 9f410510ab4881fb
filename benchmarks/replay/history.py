"""A scratch clone whose working tree can be set to any commit of a repository."""

from tests.support.sandbox import Sandbox

_EXTENSIONS = "py js jsx mjs cjs ts tsx go rs java kt c h cc cpp hpp cs rb php swift"
SOURCE = [f"*.{extension}" for extension in _EXTENSIONS.split()]


class Clone(Sandbox):
    @classmethod
    def of(cls, repository, root):
        Sandbox(root.parent).git("clone", "-q", "--shared", "--no-checkout", repository, root)
        return cls(root)

    def check_out(self, commit):
        self.git("checkout", "-q", "--force", "--detach", commit)
        self.git("clean", "-qfd", "--exclude", ".gitnexus")

    def play(self, before, after):
        """Leaves HEAD at `before` and the files as in `after`."""
        self.check_out(after)
        self.git("reset", "-q", before)


def stops(repository, revisions, commits_per_step):
    """The commit before the range, then the last commit of each step. Only source counts."""
    box = Sandbox(repository)
    commits = box.git("rev-list", "--first-parent", "--reverse", revisions, "--", *SOURCE).split()
    if not commits:
        return []
    parent = box.git("rev-list", "--first-parent", "--skip=1", "-1", commits[0]).split()
    start, *rest = parent + commits
    return list(
        dict.fromkeys([start, *rest[commits_per_step - 1 :: commits_per_step], commits[-1]])
    )
