import errno
import os

import pytest

from airthrift.errors import InputError
from airthrift.files.atomic import write_file


def test_a_failed_write_keeps_the_old_file_and_leaves_no_draft(tmp_path, monkeypatch):
    target = write_file(tmp_path / "out" / "plan.json", "old")

    def full_disk(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(InputError, match="No space left"):
        write_file(target, "new")
    assert [file.read_text() for file in target.parent.iterdir()] == ["old"]
