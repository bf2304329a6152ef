import gzip

import pytest

from airthrift.errors import InputError
from airthrift.files.text import read_text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(b"0" * 5000), "more than the limit"),
        (gzip.compress(b"src,dst,pdr")[:-9], "damaged or cut short"),
        ("Küche".encode("cp1252"), "save the file as UTF-8"),
        (b" \n", "empty"),
    ],
    ids=["over-compressed", "truncated", "other encoding", "blank"],
)
def test_an_unreadable_file_gets_its_cause(tmp_path, content, message):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_text(tmp_path / "file", max_bytes=1000)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.csv: cannot be read"):
        read_text(tmp_path / "absent.csv")


def test_a_small_file_that_unpacks_to_a_huge_one_is_refused_early(tmp_path):
    (tmp_path / "file").write_bytes(gzip.compress(b"0" * 2**20) * 400)
    with pytest.raises(InputError, match="300 times its size"):
        read_text(tmp_path / "file")
