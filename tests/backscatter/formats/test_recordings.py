import importlib.util
import json
import tarfile

import numpy as np
import pytest
from scipy.io import savemat

from airthrift.backscatter.formats import recordings, sample_text
from airthrift.backscatter.formats.recordings import open_recording
from airthrift.errors import InputError

VALUES = (np.random.default_rng(0).integers(-100, 100, (200, 2)) @ [1, 1j] / 128).astype("c8")
PARTS = VALUES.view(np.float32)


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(recordings, "BLOCK_SAMPLES", 64)
    monkeypatch.setattr(sample_text, "_CHUNK_CHARACTERS", 500)


def read(path, **options):
    return np.concatenate(list(open_recording(path, 1e6, **options).blocks()))


@pytest.mark.parametrize(
    ("name", "stored"),
    [
        ("source", VALUES),
        ("a.cf64", VALUES.astype("c16")),
        ("a.cs16", (PARTS * 2**15).astype("<i2")),
        ("a.cu8", (PARTS * 128 + 128).astype("u1")),
    ],
)
def test_raw_samples_are_read_by_their_suffix(tmp_path, name, stored):
    stored.tofile(tmp_path / name)
    assert np.array_equal(read(tmp_path / name), VALUES)


def test_a_capture_cut_within_a_sample_keeps_the_rest(tmp_path):
    (tmp_path / "a.cf32").write_bytes(VALUES.tobytes()[:-3])
    assert "5 bytes" in open_recording(tmp_path / "a.cf32", 1e6).notices[0]
    assert np.array_equal(read(tmp_path / "a.cf32"), VALUES[:-1])


@pytest.fixture
def sigmf(tmp_path):
    (PARTS * 2**15).astype("<i2").tofile(tmp_path / "a.sigmf-data")
    facts = {"core:datatype": "ci16_le", "core:sample_rate": 2e6, "core:version": "1.0.0"}
    meta = {"global": facts, "captures": [{"core:sample_start": 0}], "annotations": []}
    (tmp_path / "a.sigmf-meta").write_text(json.dumps(meta))
    return tmp_path / "a.sigmf-meta"


@pytest.mark.parametrize("suffix", [".sigmf-meta", ".sigmf-data", ""])
def test_sigmf_states_its_own_type_and_rate(sigmf, suffix):
    recording = open_recording(sigmf.with_suffix(suffix))
    assert recording.sample_rate_hz == 2e6
    assert np.array_equal(np.concatenate(list(recording.blocks())), VALUES)


def test_a_sigmf_archive_is_read_in_place(sigmf):
    with tarfile.open(sigmf.with_suffix(".sigmf"), "w") as archive:
        for file in (sigmf, sigmf.with_suffix(".sigmf-data")):
            archive.add(file, f"a/{file.name}")
    assert np.array_equal(read(sigmf.with_suffix(".sigmf")), VALUES)


def test_a_rate_that_contradicts_sigmf_is_pointed_out(sigmf):
    assert "states 2e+06" in open_recording(sigmf, 1e6).notices[0]


def test_a_missing_extra_names_its_install_command(sigmf, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r'\[sdr\].* pip install "pyzmq\S*" "sigmf\S*"$'):
        open_recording(sigmf)


@pytest.mark.parametrize("stored", [VALUES, VALUES[:, None], PARTS.reshape(-1, 2)])
def test_the_signal_of_a_mat_file_is_found(tmp_path, stored):
    savemat(tmp_path / "a.mat", {"fs": 2e6, "note": "x" * 100, "rx": stored})
    assert np.array_equal(read(tmp_path / "a.mat"), VALUES)


def test_two_signals_in_a_mat_file_need_a_choice(tmp_path):
    savemat(tmp_path / "a.mat", {"tx": -VALUES, "rx": VALUES})
    with pytest.raises(InputError, match="--variable, from tx, rx"):
        read(tmp_path / "a.mat")
    assert np.array_equal(read(tmp_path / "a.mat", variable="rx"), VALUES)


@pytest.mark.parametrize(
    "line",
    [
        lambda n, z: f"{z.real},{z.imag}",
        lambda n, z: f"  {z.real:.7e}\t{z.imag:.7e}\r",
        lambda n, z: f"{z.real};{z.imag}\n".replace(".", ","),
        lambda n, z: f"{z.real:f}{z.imag:+.7f}i".replace(f"{z.real:f}", f"{z.real:.7f}", 1),
        lambda n, z: f"({z.real:.7e}{z.imag:+.7e}j)",
        lambda n, z: f"{n},{z.real},{z.imag}",
    ],
)
def test_i_and_q_are_read_as_people_write_them(tmp_path, line):
    lines = [line(n, complex(z)) for n, z in enumerate(VALUES)]
    (tmp_path / "a.csv").write_text("Capture 7\n\nI,Q\n" + "\n".join(lines))
    assert read(tmp_path / "a.csv") == pytest.approx(VALUES)


@pytest.mark.parametrize("text", ["0.5\n1.025\n", "5,0e-01\n1,025e+00\n", "0;0,5\n1;1,025\n"])
def test_magnitudes_are_read_one_a_line(tmp_path, text):
    (tmp_path / "a.txt").write_text(text)
    assert read(tmp_path / "a.txt") == pytest.approx([0.5, 1.025])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"1.0\n2.0\nabc\n", "line 3"),
        ("a.txt", b"1.0\n" * 300 + b"2.0 3.0\n", "line 301"),
        ("a.txt", b"12,5\n13,7\n", "decimal comma"),
        ("a.txt", b"3 2 3\n2 2 3\n", "3 columns"),
        ("a.txt", b"\xff\xfe1\0", "UTF-8"),
        ("a.txt", b"", "no samples"),
        ("a.cf32", b"", "no samples"),
        ("a.cf32", np.array([1, np.nan], "c8").tobytes(), "sample 2"),
        ("a.mat", b"MATLAB 5.0" + bytes(300), "MATLAB"),
        ("a.mat", b"", "MATLAB"),
        ("a.sigmf-meta", b"{}", "SigMF"),
        ("a.sigmf", b"junk", "SigMF"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read(tmp_path / name)
