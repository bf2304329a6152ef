import io
import math
import tarfile
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from airthrift.backscatter.formats.sample_files import read_samples
from airthrift.backscatter.formats.samples import Sample, SampleSet, by_position, write_samples
from airthrift.backscatter.link import Channel
from airthrift.backscatter.training.curve_fitting import fit_goodput_model
from airthrift.backscatter.training.selection import informative
from airthrift.errors import InputError
from tests.damage import damaged, survives


def numbers(tail="-12 -55 0.2 1 0.5 14"):
    return "\n".join([*(str(index / 1000) for index in range(112)), *tail.split()]).encode()


FILES = {"run/sample_40_30_0.txt": numbers(), "run/x_fake_1.txt": b"", "run/README.txt": b"Hello"}


def folder(path):
    (path / "run").mkdir()
    for name, content in FILES.items():
        (path / name).write_bytes(content)
    return path


def zipped(path):
    with zipfile.ZipFile(path / "a.zip", "w") as archive:
        for name, content in FILES.items():
            archive.writestr(name, content)
    return path / "a.zip"


def tarred(path):
    with tarfile.open(path / "a.tar.gz", "w:gz") as archive:
        for name, content in FILES.items():
            member = tarfile.TarInfo(f"../{name}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return path / "a.tar.gz"


@pytest.mark.parametrize("pack", [folder, zipped, tarred])
def test_the_authors_files_are_read_without_the_fakes(tmp_path, pack):
    data = read_samples(pack(tmp_path))
    (sample,) = data.samples
    assert (sample.name, sample.position) == ("sample_40_30_0.txt", "30")
    assert (sample.encoding, sample.amplitude, sample.reads_per_s) == (1, 0.5, 14)
    assert (sample.channel.rssi_dbm, sample.channel.power_up_s) == (-12, 0.2)
    assert sample.channel.response[1, 0] == 0.028
    assert "1 files" in data.notices[0]


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_a_cut_archive_is_refused(tmp_path, pack):
    path = pack(tmp_path)
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(InputError, match="cut short"):
        read_samples(path)


def test_the_published_archive(field_data):
    data = read_samples(field_data / "backscatter" / "rascatter-measurements.tar.gz")
    assert len(data.samples) == 267
    assert sorted(by_position(data.samples)) == ["20", "30", "50", "60", "80"]
    assert data.notices[0].startswith("45 files")


@pytest.mark.parametrize(
    ("tail", "cause"),
    [
        ("1 2", "holds 114"),
        ("1 1 1 7 0.5 1", "encoding"),
        ("1 1 1 0 0.5 x", "'x'"),
        ("1 1 1 0 0.5 nan", "goodput"),
    ],
)
def test_a_bad_sample_names_its_file(tmp_path, tail, cause):
    (tmp_path / "one.txt").write_bytes(numbers(tail))
    with pytest.raises(InputError, match=f"one.txt.*{cause}"):
        read_samples(tmp_path)


def test_labels_are_not_read_for_a_prediction(tmp_path):
    (tmp_path / "one.txt").write_bytes(numbers("-12 -55 0.2 -1 nan 14"))
    assert math.isnan(read_samples(tmp_path / "one.txt", labelled=False).samples[0].amplitude)


@pytest.mark.parametrize("name", ["samples.json", "samples.csv"])
def test_our_samples_come_back_as_written(tmp_path, name):
    channel = Channel(-20.5, math.nan, 0.25, np.ones((4, 28)))
    samples = Sample("a", "desk", channel, 12.5, 0.5, 2), Sample("b", "desk", Channel(), 20, 1.0)
    data = read_samples(write_samples(tmp_path / name, SampleSet("", samples, 27.0)))
    first = data.samples[0]
    assert data.reference_dbm == pytest.approx(27, abs=1e-3)
    assert (first.name, first.position, first.amplitude, first.encoding) == ("a", "desk", 0.5, 2)
    assert (first.channel.rssi_dbm, first.channel.power_up_s) == (-20.5, 0.25)
    assert (first.channel.response is None) == name.endswith(".csv")


def test_a_typed_sweep_gets_each_positions_rssi_at_full_power(tmp_path):
    text = "Bench test\nPower (dBm);Goodput;RSSI;Encoding\n10;2,5;-60;Miller-4\n30;20;-45;fm0\n"
    (tmp_path / "sweep.csv").write_text(text)
    low, high = read_samples(tmp_path / "sweep.csv").samples
    assert (low.amplitude, low.reads_per_s, low.encoding) == (0.1, 2.5, 2)
    assert low.channel.rssi_dbm == high.channel.rssi_dbm == -45


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("goodput,rssi\n1,2", "no column power_dbm"),
        ("goodput,power (mW)\n1,2", "convert the column"),
        ("goodput,power\n-1,2", "line 2"),
        ("goodput,power,rate\n1,2,fast", "none of FM0"),
        ('{"format": "airthrift-samples", "version": 9}', "newer"),
    ],
)
def test_a_bad_sweep_names_the_cause(tmp_path, text, cause):
    (tmp_path / "sweep").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_samples(tmp_path / "sweep")


GOOD = [
    "position,power,rate,goodput,rssi,delay\na,20,FM0,4.5,-31,0.25\na,30,M2,21,-24,0.5\n",
    '{"format": "airthrift-samples", "version": 1, "reference_dbm": 30, "samples": [{"sample": '
    '"a", "position": "b", "reads_per_s": 4, "amplitude": 0.5, "power_up_s": 0.2}]}',
    numbers().decode(),
]


@given(st.sampled_from(GOOD).flatmap(damaged))
def test_a_damaged_file_gives_a_usable_model_or_our_own_error(tmp_path, text):
    def learn():
        if samples := informative(read_samples(tmp_path / "samples").samples):
            amplitude, _ = fit_goodput_model(samples).predict(samples[0].channel, 5)
            assert 0 < amplitude <= 1

    (tmp_path / "samples").write_text(text)
    survives(learn)
