from dataclasses import replace

import numpy as np
from hypothesis import given

from airthrift import mesh
from airthrift.report.mesh_layout import layout
from airthrift.report.mesh_plan import plan_report
from tests.mesh.networks import network_of, networks
from tests.report.browser import open_page

MARKUP = "</script><img src=x onerror=console.log('ran')>"


def page():
    network = network_of("a-s b-a:0.2 m=s x-y")
    network = replace(network, ids=("a", MARKUP, "m", "s", "x", "<b>y"), name="<i>hall")
    return plan_report(network, mesh.plan(network))


def test_the_report_is_offline_and_names_stay_text():
    html = page()
    assert [tag for tag in ("<img", "<b>y", "<i>hall", "http:", "https:") if tag in html] == []
    assert "&lt;b&gt;y" in html


def test_a_browser_draws_the_report_without_an_error(tmp_path):
    (tmp_path / "report.html").write_text(page(), encoding="utf-8")
    dom, logged = open_page(tmp_path / "report.html")
    assert logged == []
    assert 'data-drawn="6"' in dom


@given(networks())
def test_without_positions_every_node_gets_a_place_of_its_own(network):
    points, is_real = layout(network, mesh.plan(network))
    assert not is_real
    assert len(np.unique(points.round(6), axis=0)) == len(network)
    assert np.isfinite(points).all()
