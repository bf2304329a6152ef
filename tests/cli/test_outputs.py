"""No command writes over the file that it was given."""

from pathlib import Path

import pytest

EDGES = "src,dst,pdr\na,s,0.9\nb,a,0.9\n"
SWEEP = "power_dbm,reads_per_s\n10,5\n20,50\n30,90\n"
NETWORK = ("--sink", "s", "-o", ".")


@pytest.mark.parametrize(
    ("name", "content", "command"),
    [
        ("plan.json", EDGES, ("mesh", "plan", "plan.json", *NETWORK)),
        ("upgraded-network.json", EDGES, ("mesh", "upgrade", "upgraded-network.json", *NETWORK)),
        ("simulation.json", EDGES, ("mesh", "simulate", "simulation.json", *NETWORK)),
        ("comparison.json", EDGES, ("mesh", "compare", "comparison.json", *NETWORK)),
        ("a.csv", SWEEP, ("backscatter", "train", "a.csv", "-o", "./a.csv")),
        ("a.csv", SWEEP, ("backscatter", "collect", "--reader", "replay:a.csv", "-o", "a.csv")),
        (
            "a.csv",
            SWEEP,
            ("backscatter", "run", "--reader", "sim:far", "--target=5", "-o", "a.csv"),
        ),
    ],
)
def test_an_input_survives_being_named_as_the_output(cli, name, content, command):
    Path(name).write_text(content)
    outcome = cli(*command)
    assert (outcome.code, "choose another with -o" in outcome.stderr) == (2, True)
    assert Path(name).read_text() == content
