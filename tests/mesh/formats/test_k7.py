import numpy as np
import pytest

from airthrift import mesh
from airthrift.errors import InputError
from airthrift.mesh.formats.k7 import parse_k7
from airthrift.mesh.network import usable_arcs
from airthrift.mesh.summary import summarise


def trace(pdr_of, channels=(15, 20), sweeps=10):
    """Three nodes send in turn on each channel; ``None`` leaves a row out."""
    rows = ['{"location": "lab"}', "datetime,src,dst,channel,mean_rssi,pdr,tx_count"]
    for sweep in range(sweeps):
        for column, channel in enumerate(channels):
            for turn, src in enumerate("abc"):
                for lag, dst in enumerate("abc"):
                    time = f"2020-01-13 {sweep:02}:{10 * column + turn:02}:{lag:02}"
                    if src != dst and (pdr := pdr_of(src + dst, channel, sweep)) is not None:
                        rows.append(f"{time},{src},{dst},{channel},-70,{pdr},100")
    return parse_k7("\n".join(rows), "lab.k7")


def arc(network, tx, rx, hopping=()):
    arcs = usable_arcs(network, hopping)
    found = arcs[(arcs.tx == network.index[tx]) & (arcs.rx == network.index[rx])]
    return (*found.quality.round(3), *found.mean_quality.round(3))


def test_an_absent_burst_is_lost():
    network = trace(lambda link, channel, sweep: None if link == "ab" and sweep in (3, 4) else 0.9)
    assert arc(network, "a", "b") == (0.0, 0.648)
    assert arc(network, "a", "c") == (0.81, 0.81)


def test_a_burst_that_nobody_heard_is_lost_too():
    network = trace(lambda link, channel, sweep: None if link[0] == "a" and sweep == 5 else 1)
    assert arc(network, "b", "a") == (0.0, 0.9)


def test_quality_is_taken_on_the_channels_in_use():
    network = trace(lambda link, channel, sweep: 0.5 if channel == 20 else 0.9)
    assert (arc(network, "a", "b", [15]), arc(network, "a", "b", [20])) == (
        (0.81,) * 2,
        (0.25,) * 2,
    )
    with pytest.raises(InputError, match="no measurement on channel 26"):
        usable_arcs(network, [26])


def test_a_reverse_that_a_sweep_never_heard_is_dead():
    network = trace(lambda link, channel, sweep: None if link == "ba" else 1)
    assert (arc(network, "a", "b"), network.notices) == ((), ())


def test_between_reports_with_no_channel_the_last_value_holds():
    network = trace(lambda link, _, sweep: 0.9 if link == "ab" and sweep % 3 == 0 else None, [""])
    assert arc(network, "b", "a") == (0.81, 0.81)
    assert "measured one way only" in network.notices[0]


@pytest.mark.parametrize(
    ("name", "facts", "notice"),
    [
        ("grenoble", {"nodes": 50, "links": 477, "deaf_windows": {"7": 16, "35": 11}}, None),
        ("sample", {"nodes": 44, "links": 356, "windows": 3}, None),
        ("evalab_1", {"nodes": 34, "links": 184}, "178 of 184 links are measured one way only"),
        ("grenoble_8", {"channels": tuple(range(11, 21))}, "the highest PDR is 0.0102"),
    ],
)
def test_real_traces_give_their_known_facts(field_data, name, facts, notice):
    summary = summarise(mesh.read_network(field_data / "mesh" / f"{name}.k7.gz"))
    assert {fact: getattr(summary, fact) for fact in facts} == facts
    assert notice in summary.notices[0] if notice else not summary.notices


def test_a_trace_survives_the_network_file(tmp_path):
    network = trace(lambda link, channel, sweep: round(1 - sweep / channel, 2))
    again = mesh.read_network(mesh.write_network(network, tmp_path / "network.json"))
    assert np.array_equal(again.trace.pdr, network.trace.pdr)
    assert again.trace.channels == (15, 20)
