"""The manual's ``python`` and ``console`` blocks run, page by page, and its links lead to files."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def text_of(page):
    return page.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(text_of(p))], ids=lambda p: p.name
)
def test_the_snippets_of_a_page_run(page, cli):
    shutil.copytree(ROOT / "examples", "examples")
    names = {"__name__": "__main__"}
    for language, code in BLOCK.findall(text_of(page)):
        if language == "python":
            exec(compile(code, page, "exec"), names)
        for command in re.findall(r"^\$ airthrift (.*)", code.replace("\\\n", " "), re.MULTILINE):
            outcome = cli(*shlex.split(command, comments=True))
            assert outcome.code == 0, f"{command}\n{outcome.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_of_a_page_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", text_of(page))
    assert [target for target in targets if not (page.parent / target).exists()] == []
