import json
from pathlib import Path

import pytest

from tests.report.browser import open_page

LINE = "src,dst,pdr\n" + "".join(f"{node + 1},{node},1\n" for node in range(8))


@pytest.fixture
def planned(cli):
    Path("line.csv").write_text(LINE)
    return cli(
        "mesh", "plan", "line.csv", "--sink", 0, "--channels", 2, "-o", "plan", "--json"
    ).json


@pytest.mark.parametrize("to", ["contiki-ng", "riot", "tsch-sim", "csv"])
def test_export_writes_what_it_lists_and_only_when_asked(cli, planned, to):
    unwritten = cli("mesh", "export", "plan", "--to", to, "--json").json
    assert sorted(path.name for path in Path().iterdir()) == ["line.csv", "plan"]
    written = cli("mesh", "export", "plan/plan.json", "--to", to, "-o", "out", "--json").json
    assert {name: Path("out", name).read_text() for name in written["files"]} == unwritten[
        "contents"
    ]


def test_export_refuses_a_plan_that_lost_a_cell(cli, planned):
    Path("edited.json").write_text(json.dumps(planned | {"cells": planned["cells"][1:]}))
    outcome = cli("mesh", "export", "edited.json", "--to", "contiki-ng", "-o", "out")
    assert (outcome.code, Path("out").exists()) == (1, False)
    assert "reaches no sink within the frame" in outcome.stderr


def test_export_never_replaces_the_address_table(cli, planned):
    table = "id,address\n" + "".join(f"{node},{node + 1:016x}\n" for node in range(9))
    Path("routes.csv").write_text(table)
    outcome = cli("mesh", "export", "plan", "--to", "csv", "--addresses", "routes.csv", "-o", ".")
    assert (outcome.code, Path("routes.csv").read_text()) == (2, table)


def test_upgrade_writes_a_network_and_a_plan_that_verify(cli, planned):
    arguments = ["line.csv", "--sink", 0, "--channels", 2, "--count", 2, "-o", "up", "--json"]
    advice = cli("mesh", "upgrade", *arguments).json
    assert (len(advice["nodes"]), advice["data_slots_before"]) == (2, planned["data_slots"])
    assert advice["data_slots_after"] == json.loads(Path("up/plan.json").read_text())["data_slots"]
    assert cli("mesh", "verify", "up/upgraded-network.json", "up").code == 0
    page, logged = open_page(Path("up/report.html").resolve())
    assert (logged, 'data-drawn="9"' in page) == ([], True)
    assert f"<b>{', '.join(advice['nodes'])}</b>" in page


def test_too_few_upgrades_for_the_interval_fail_and_say_how_many_it_takes(cli, planned):
    arguments = ["mesh", "upgrade", "line.csv", "--sink", 0, "--interval-s", 0.05]
    needed = cli(*arguments, "--json").json["needed_for_interval"]
    outcome = cli(*arguments, "--count", needed - 1)
    assert outcome.code == 1
    assert f"0.05 s needs {needed}" in outcome.stderr


def test_replanning_inherits_sinks_and_options_and_lists_the_changes(cli, planned):
    Path("shorter.csv").write_text(LINE.removesuffix("8,7,1\n"))
    after = cli("mesh", "plan", "shorter.csv", "--from", "plan", "--stretch", 1, "--json").json
    assert (after["sinks"], after["channels"]) == (["0"], 2)
    assert (after["changes"]["added"], after["changes"]["removed"]) == (0, 8)
    printed = cli("mesh", "plan", "shorter.csv", "--from", "plan", "--channels", 3, "-o", "new")
    assert "8  parent 7 -> none; remove slot" in printed.stdout
    assert "on every node, hopping changes" in printed.stdout
    assert "Changes from the previous plan" in Path("new/report.html").read_text()
    assert cli("mesh", "verify", "shorter.csv", "new").code == 0


@pytest.mark.parametrize(
    ("name", "facts", "sink", "unreachable"),
    [
        ("ninux-roma.netjson.json", {"nodes": 147, "links": 191, "components": [141, 6]}, True, 6),
        (
            "leipzig-meshviewer.json",
            {"nodes": 279, "links": 347, "high_speed_links": 38, "isolated_nodes": 108},
            False,
            71 + 64,
        ),
        ("zigbee2mqtt-map.json", {"nodes": 27, "links": 43, "isolated_nodes": 6}, False, 6),
        ("otns-office_200.yaml", {"nodes": 200, "sinks": ["1"]}, False, 0),
        ("rpl-udp-cooja.csc", {"nodes": 16, "sinks": ["1"]}, False, 0),
    ],
)
def test_real_exports_are_inspected_and_planned(cli, field_data, name, facts, sink, unreachable):
    path = field_data / "mesh" / name
    summary = cli("mesh", "inspect", path, "--json").json
    assert {fact: summary[fact] for fact in facts} == facts
    sinks = ["--sink", summary["sink_candidates"][0]] if sink else []
    plan = cli("mesh", "plan", path, *sinks, "-o", "plan", "--json").json
    assert (len(plan["unreachable"]), plan["analysis_only"]) == (unreachable, "cooja" not in name)
    assert plan["single_points_of_failure"][0]["cuts_off"] > 0
    assert cli("mesh", "verify", path, "plan").code == 0


@pytest.mark.parametrize(("override", "sinks"), [([], ["a", "c"]), (["--sink", "b"], ["b"])])
def test_replanning_follows_the_files_sinks_unless_they_were_overridden(cli, override, sinks):
    Path("nodes.csv").write_text("id,x,y,kind\na,0,0,sink\nb,1,0,node\nc,2,0,node\n")
    cli("mesh", "plan", "nodes.csv", "--range-m", 1, *override, "-o", "plan")
    Path("nodes.csv").write_text("id,x,y,kind\na,0,0,sink\nb,1,0,node\nc,2,0,sink\n")
    assert cli("mesh", "plan", "nodes.csv", "--from", "plan", "--json").json["sinks"] == sinks
