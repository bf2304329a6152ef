import json
from pathlib import Path

import pytest

LINE = "src,dst,pdr\na,s,0.95\ns,a,0.95\nb,a,0.9\na,b,0.9\n"


@pytest.fixture
def line(cli):
    Path("line.csv").write_text(LINE)
    return "line.csv"


def test_json_prints_the_plan_and_writes_no_file(cli, line):
    plan = cli("mesh", "plan", line, "--sink", "s", "--lossless", "--json").json
    assert (plan["data_slots"], plan["lower_bound"], plan["length"]) == (3, 3, 5)
    assert plan["cells"][0] == {"slot": 1, "channel": 0, "tx": "a", "rx": "s", "radio": "low"}
    assert [file.name for file in Path().iterdir()] == [line]


def test_a_written_plan_verifies_until_it_is_damaged(cli, line):
    assert cli("mesh", "plan", line, "--sink", "s", "--hopping", "11,18,25", "-o", "out").code == 0
    assert cli("mesh", "verify", line, "out/plan.json").code == 0
    plan = json.loads(Path("out/plan.json").read_text())
    assert (plan["channels"], plan["hopping"]) == (3, [11, 18, 25])
    plan["cells"][1]["slot"] = plan["cells"][0]["slot"]
    Path("out/plan.json").write_text(json.dumps(plan))
    verdict = cli("mesh", "verify", line, "out", "--json")
    assert (verdict.code, verdict.json["valid"]) == (1, False)


def test_verify_takes_the_range_and_the_sinks_from_the_plan(cli):
    Path("lab.txt").write_text("id x y kind\n1 0 0\n2 9 0\n3 99 0 multi\n")
    assert cli("mesh", "plan", "lab.txt", "--sink", "1", "--range-m", "10", "-o", "out").code == 0
    assert cli("mesh", "verify", "lab.txt", "out").code == 0
    assert cli("mesh", "verify", "lab.txt", "out", "--range-m", "5").code == 1
    assert "--range-m" in cli("mesh", "plan", "lab.txt", "--sink", "1").stderr


def test_generate_writes_what_inspect_reads(cli):
    assert cli("mesh", "generate", "--single-link", "40", "-o", "net.json").code == 0
    summary = cli("mesh", "inspect", "net.json", "--json").json
    assert (summary["nodes"], summary["multi_link_nodes"], summary["sinks"]) == (46, 5, ["0"])


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ([], 2, "candidates are a"),
        (["--sink", "s", "--interval-s", "0.01"], 1, "shortest interval possible"),
        (["--sink", "s", "--hopping", "15-20"], 2, "--hopping takes"),
    ],
)
def test_a_failure_has_its_exit_code_and_writes_nothing(cli, line, arguments, code, message):
    outcome = cli("mesh", "plan", line, "-o", "out", *arguments)
    assert (outcome.code, outcome.stdout) == (code, "")
    assert message in outcome.stderr
    assert not Path("out").exists()
