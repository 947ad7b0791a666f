"""The pages, anchors, files and functions to which the manual and the code refer."""

import re
from importlib import import_module
from operator import attrgetter

import pytest

from tests.support.manual import PAGES, ROOT, anchors, quoted, sections

LINKING = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("resources/*/*.md")]
CODE = ("engine", "forensic_app", "installer", "case_templates", "tests/benchmarks")


def leads_somewhere(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors(target.read_text(encoding="utf-8")))


def test_a_wrong_page_or_anchor_is_found():
    assert leads_somewhere(ROOT / "README.md", "docs/method.md#validation-bounds-and-interval")
    assert not leads_somewhere(ROOT / "README.md", "docs/method.md#bounds")
    assert not leads_somewhere(ROOT / "README.md", "docs/methods.md")


@pytest.mark.parametrize("page", LINKING, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_link_leads_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not leads_somewhere(page, link)] == []


def test_every_page_that_code_or_a_template_names_exists():
    files = [path for top in CODE for path in (ROOT / top).rglob("*") if path.suffix in {".py", ".sh", ".toml"}]
    named = {link for path in files for link in re.findall(r"docs/[\w-]+\.md(?:#[\w-]+)?", path.read_text("utf-8"))}
    assert named
    assert [link for link in named if not leads_somewhere(ROOT / "README.md", link)] == []


def test_the_readme_lists_every_page():
    assert set(re.findall(r"\(docs/([\w-]+\.md)", PAGES["README.md"])) == set(PAGES) - {"README.md"}


@pytest.mark.parametrize("page", PAGES)
def test_every_source_path_exists(page):
    paths = [span for span in quoted(PAGES[page]) if re.fullmatch(r"(engine|forensic_app|installer|tests)/\S*", span)]
    assert [path for path in paths if not (ROOT / path).exists()] == []


@pytest.mark.parametrize("heading", ["One call, from import to PDF", "One LR, from embedding to screen"])
def test_each_function_of_a_walk_is_defined_where_the_architecture_says(heading):
    steps = re.findall(r"^\| `([\w.]+)` \| `([\w/]+)\.py`", sections("architecture.md")[heading], re.MULTILINE)
    assert len(steps) == 12
    for name, path in steps:
        module = import_module(path.replace("/", "."))
        assert attrgetter(name)(module).__module__ == module.__name__
