import pytest

from airthrift.errors import InputError
from airthrift.files.plugins import load_plugin


def test_an_edited_file_is_loaded_anew(tmp_path):
    for answer in (1, 2):
        (tmp_path / "mine.py").write_text(f"def rule():\n    return {answer}\n")
        assert load_plugin(f"{tmp_path}/mine.py:rule")() == answer


@pytest.mark.parametrize(
    ("source", "suffix", "message"),
    [
        ("class Rule: ...", ":Rules", "defines no Rules, only Rule"),
        ("class Rule: ...", "", "name what to take"),
        ("x = 1\ny = z\n", ":Rule", "line 2: NameError"),
        ("class Rule", ":Rule", "SyntaxError"),
    ],
)
def test_a_faulty_file_gets_its_place_and_cause(tmp_path, source, suffix, message):
    (tmp_path / "mine.py").write_text(source)
    with pytest.raises(InputError, match=message):
        load_plugin(f"{tmp_path}/mine.py{suffix}")
