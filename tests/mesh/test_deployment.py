import numpy as np
import pytest
from scipy.spatial.distance import cdist

from airthrift import mesh
from airthrift.errors import InputError
from airthrift.mesh.network import RADIOS


def test_the_default_is_the_papers_deployment():
    network = mesh.generate(seed=4)
    links, gap_m = network.links, cdist(network.positions_m, network.positions_m)
    low = links[~links.high]
    assert (len(network), network.is_sink.sum(), links.high.sum()) == (30, 1, 2 * 5)
    assert network.positions_m.max() <= 100
    assert len(low) == (gap_m <= 25).sum() - 30
    # 0 dBm, 39 dB at 1 m, exponent 2, and thermal noise in 20 MHz of -100.99 dBm
    expected_db = 100.99 - 39 - 20 * np.log10(gap_m[low.src, low.dst].clip(min=1))
    assert low.snr_db == pytest.approx(expected_db, abs=0.01)


@pytest.mark.parametrize("radio", RADIOS)
@pytest.mark.parametrize("layout", ["uniform", "clustered", "corridor"])
def test_every_node_reaches_a_sink(radio, layout):
    network = mesh.generate(mesh.Deployment(120, 3, 2, radio, layout=layout), seed=1)
    assert len(mesh.shortest_routes(network).unreachable) == 0


def test_far_multi_link_nodes_stand_beyond_near_ones():
    def gaps_m(placement):
        network = mesh.generate(mesh.Deployment(placement=placement), seed=2)
        return cdist(network.positions_m[:1], network.positions_m[1:][network.is_multi_link[1:]])

    assert gaps_m("near").max() < gaps_m("far").min()


def test_an_area_too_large_to_connect_is_refused():
    with pytest.raises(InputError, match="too large"):
        mesh.generate(mesh.Deployment(side_m=1e6))
