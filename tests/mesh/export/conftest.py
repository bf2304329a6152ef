import pytest

from airthrift import mesh


@pytest.fixture(scope="package")
def plan():
    """Lossy links, two sinks and a second radio, and more cells than Contiki-NG's defaults hold."""
    network = mesh.generate(mesh.Deployment(90, 1, 2, radio="802.15.4"), seed=3)
    return mesh.plan(network, mesh.PlanOptions(hopping=[11, 19, 26], max_attempts=20))
