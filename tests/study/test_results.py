import pytest

from airthrift.report.study import study_report
from airthrift.study.definition import Experiment
from airthrift.study.results import summarise, to_table

EXPERIMENT = Experiment(name="<b>e", task="t", seeds=2, grid={"load": [1, 2]})
ROWS = [
    {"experiment": "<b>e", "load": 1, "seed": 0, "rule": "<i>a", "delay": 1, "error": None},
    {"experiment": "<b>e", "load": 1, "seed": 0, "rule": "<i>a", "delay": 3.0, "error": None},
    {"experiment": "<b>e", "load": 1, "seed": 1, "rule": "<i>a", "delay": 4.0, "error": None},
    {"experiment": "<b>e", "load": 2, "seed": 0, "error": "<u>broken"},
]


def test_rows_of_one_seed_count_as_one_observation():
    section = summarise(EXPERIMENT, ROWS)
    # Seeds give 2 and 4: a standard error of 1, times Student's 12.706 for one degree of freedom.
    assert section.estimates[1, "<i>a"]["delay"] == pytest.approx((3.0, 12.706, 2), abs=1e-3)
    assert section.failures == [({"load": 2, "seed": 0}, "<u>broken")]


def test_names_stay_text_in_the_report():
    page = study_report("<s>title", [summarise(EXPERIMENT, ROWS)])
    assert "<svg" in page
    assert [tag for tag in ("<b>e", "<i>a", "<u>", "<s>") if tag in page] == []


def test_a_column_of_mixed_kinds_loses_nothing():
    table = to_table([{"a": 1, "b": 1, "error": None}, {"a": "x", "b": 0.5, "c": True}])
    assert table.rows() == [("1", 1.0, None, None), ("x", 0.5, True, None)]
