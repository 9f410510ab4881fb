"""Prints what is wrong with a checkout's wiring. The git hooks run it when a wired file changed."""

import json
import sys

from gitnexus_kit import install, settings
from gitnexus_kit.git import repo as git_repo

if __name__ == "__main__" and (repo := git_repo.find(sys.argv[1])):
    problems = install.wiring_problems(repo, settings.load(repo))
    print(json.dumps([f"{problem}." for problem in problems]))
