import os
import subprocess
import sys
from importlib.metadata import version

import pytest

from airthrift import api


@pytest.mark.skipif(sys.platform != "linux", reason="the cache folder is moved through XDG")
def test_the_program_keeps_what_jax_compiles_and_works_where_it_cannot(tmp_path):
    network = api.mesh.generate(output=tmp_path).path
    program = [sys.executable, "-c", "from airthrift.cli.main import program; program()"]
    command = [*program, "mesh", "simulate", network, "--scheduler", "gnn-3", "--slots", "20"]

    def run(cache):
        environment = {"PATH": os.environ["PATH"], "XDG_CACHE_HOME": str(cache)}
        return subprocess.run(command, env=environment, check=True, capture_output=True, text=True)

    kept, unkept = run(tmp_path / "cache"), run(network)
    assert list((tmp_path / "cache" / "airthrift" / "jax").iterdir())
    assert (unkept.stdout, "Warning" in unkept.stderr) == (kept.stdout, False)


def test_the_version_is_that_of_the_package(cli):
    assert cli("--version").stdout == f"airthrift {version('airthrift')}\n"


@pytest.mark.parametrize("group", [[], ["mesh"], ["backscatter"]])
def test_no_summary_of_a_command_is_cut_short(cli, group):
    listed = cli(*group, "-h").stdout.partition("Commands:")[2]
    assert listed
    assert "..." not in listed
