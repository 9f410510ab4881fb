"""Edits to the sample project, in which src/app.py imports and calls `login`."""

from tests.support.sandbox import SOURCES

FORGOTTEN = "src/app.py:1: "


def move_login(box):
    """It forgets the importer."""
    box.write("src/auth.py", "def logout():\n    return None\n")
    box.write("src/session.py", SOURCES["src/auth.py"])


def mend_importer(box):
    box.write("src/app.py", SOURCES["src/app.py"].replace("src.auth", "src.session"))


def add_user_of_helper(box):
    box.write("src/job.py", "from src.util import helper\n\n\ndef run():\n    return helper()\n")


def remove_helper(box):
    box.write("src/util.py", "def other():\n    return 5\n")


def diverge(box):
    """Each side is whole but for `login` on `other`. Only `other` calls what main has removed."""
    box.write("src/job.py", "from src import util\n\n\ndef run():\n    return 1\n")
    box.commit()
    box.git("checkout", "-qb", "other")
    box.write("src/job.py", "from src import util\n\n\ndef run():\n    return util.helper()\n")
    move_login(box)
    box.commit()
    box.git("checkout", "-q", "main")
    remove_helper(box)
    box.commit()
