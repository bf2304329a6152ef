import subprocess
import sys

import pytest

from airthrift import mesh
from airthrift.errors import InputError


@pytest.mark.parametrize("name", ["gredy", "", "missing.safetensors", "x" * 5000])
def test_an_unknown_name_lists_the_known_ones(name):
    with pytest.raises(InputError, match="choose from greedy"):
        mesh.scheduler_named(name)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("class Mine: pass", "method start"),
        ("class Mine:\n def __init__(self, x): pass\n def start(self): pass", r"made as Mine\(\)"),
    ],
)
def test_a_users_class_that_is_no_scheduler_is_refused(tmp_path, source, cause):
    (tmp_path / "mine.py").write_text(source)
    with pytest.raises(InputError, match=cause):
        mesh.scheduler_named(f"{tmp_path}/mine.py:Mine")


def test_a_classical_scheduler_does_not_load_jax():
    code = (
        "import sys, airthrift.mesh as m; m.scheduler_named('greedy'); exit('jax' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
