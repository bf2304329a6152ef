from pathlib import Path

import pytest

from tests.report.browser import open_page


def test_the_demo_runs_both_halves_and_its_plan_verifies(cli):
    shown = cli("demo", "-o", "out", "--json").json
    assert shown["lower_bound"] <= shown["data_slots"] < shown["shortest_route_slots"]
    assert shown["reads_per_s"] == pytest.approx(shown["target_reads_per_s"], rel=0.1)
    assert cli("mesh", "verify", "out/mesh/network.json", "out/mesh").code == 0
    for report, drawn in [("mesh_report", "data-drawn"), ("backscatter_report", "<svg")]:
        dom, logged = open_page(Path(shown[report]))
        assert (drawn in dom, logged) == (True, [])
