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


@pytest.mark.parametrize(("paper", "half"), [("hetgnn", "mesh"), ("rascatter", "backscatter")])
def test_a_papers_table_points_at_code_and_tests_that_exist(paper, half):
    table = text_of(ROOT / "docs" / f"paper-{paper}.md").partition("## Departures")[0]
    rows = [line.split("|")[-3:-1] for line in table.splitlines() if ".py`" in line]
    source, missing = ROOT / "src" / "airthrift" / half, []
    for code, tests in (map(re.compile(r"`(.*?)`").findall, row) for row in rows):
        paths = [source / word for word in code if word.endswith((".py", "/"))]
        checks = [ROOT / "tests" / half / test for test in tests]
        missing += [path for path in paths + checks if not path.exists()]
        text = "".join(text_of(path) for path in paths if path.is_file())
        missing += [name for name in code if name.isidentifier() and name not in text]
    assert (len(rows) > 15, missing) == (True, [])
