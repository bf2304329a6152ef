"""The reports that are drawn by Matplotlib open in Chromium, with their charts and no error."""

import pytest

from airthrift import api
from airthrift.mesh.training.recipes import Recipe
from airthrift.report.study import study_report
from airthrift.study.results import summarise
from benchmarks.signals_speed import LINKS, inventory
from tests.report.browser import open_page
from tests.study.test_results import EXPERIMENT, ROWS


def simulation(folder):
    api.mesh.simulate(api.mesh.generate(output=folder).path, "greedy", slots=200, output=folder)


def comparison(folder):
    network = api.mesh.generate(output=folder).path
    api.mesh.compare(network, ["greedy", "csma"], runs=2, slots=200, output=folder)


def training(folder):
    network = api.mesh.generate(output=folder).path
    api.mesh.train(network, Recipe(steps=2), output=folder)


def waveform(folder):
    inventory(*LINKS[0])[:100_000].tofile(folder / "reads.cf32")
    api.backscatter.decode(folder / "reads.cf32", LINKS[0][3], output=folder)


def study(folder):
    page = study_report("study", [summarise(EXPERIMENT, ROWS)])
    (folder / "report.html").write_text(page, encoding="utf-8")


@pytest.mark.parametrize("write", [simulation, comparison, training, waveform, study])
def test_a_report_opens_with_its_charts(tmp_path, write):
    write(tmp_path)
    dom, logged = open_page(tmp_path / "report.html")
    assert "<svg" in dom
    assert logged == []
