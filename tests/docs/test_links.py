"""Each link of the manual, and each page that the source names, leads somewhere."""

import re
from itertools import pairwise
from urllib.parse import urlsplit

import pytest
from markdown_it import MarkdownIt

from tests.support.wheel import CHECKOUT

MANUAL = sorted(CHECKOUT.glob("docs/*.md"))
PAGES = [*MANUAL, *sorted(CHECKOUT.glob("*.md"))]


def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def links_of(page):
    """The file and the anchor of each link within the repository."""
    for token in tokens_of(page):
        for child in token.children or ():
            if child.type == "link_open" and not (url := urlsplit(child.attrs["href"])).scheme:
                yield (page.parent / url.path).resolve() if url.path else page, url.fragment


def anchors_of(page):
    """As GitHub makes them from headings."""
    for token, text in pairwise(tokens_of(page)):
        if token.type == "heading_open":
            yield re.sub(r"[^\w\- ]", "", text.content.lower()).replace(" ", "-")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_has_its_file_and_heading(page):
    for file, anchor in links_of(page):
        assert file.exists(), file
        assert not anchor or anchor in anchors_of(file), f"{file.name}#{anchor}"


def test_the_readme_links_to_every_page():
    assert set(MANUAL) <= {file for file, _ in links_of(CHECKOUT / "README.md")}


def test_the_pages_that_the_source_names_exist():
    named = set()
    for pattern in ("gitnexus_kit/**/*.py", "config/*.yaml", "scripts/*.py"):
        for file in CHECKOUT.glob(pattern):
            named.update(re.findall(r"\bdocs/[\w-]+\.md", file.read_text("utf-8")))
    assert named
    assert {CHECKOUT / name for name in named} <= set(MANUAL)
