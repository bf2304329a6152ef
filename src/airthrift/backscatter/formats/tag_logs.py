"""Logs of tag reads as one table: Impinj ItemTest exports, LLRP captures and our run logs."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from airthrift.backscatter.formats import run_log
from airthrift.errors import InputError
from airthrift.extras import require_extra
from airthrift.files.tables import MAX_TITLE_LINES, find_header, parse_table
from airthrift.files.text import as_text, read_bytes

_REQUIRED = {"timestamp": ["time", "date time"], "epc": []}
_OPTIONAL = {"antenna": ["antenna id", "antenna port"], "rssi": ["peak rssi", "rssi dbm"]}
_SCHEMA = pl.Schema(
    {"epc": pl.String(), "antenna": pl.Int64(), "reads": pl.Int64()}
    | dict.fromkeys(("rssi_dbm", "first_s", "last_s"), pl.Float64())
)


@dataclass(frozen=True)
class TagLog:
    """Rows of ``epc, antenna, reads, rssi_dbm, first_s, last_s``. Antenna 0: not reported."""

    kind: str
    rows: pl.DataFrame
    notices: tuple[str, ...] = ()


def read_tag_log(path: str | Path) -> TagLog:
    """Read any of them. LLRP is binary, and every one of its length fields holds a zero byte."""
    data = read_bytes(path)
    if run_log.begins_as_log(data):
        from airthrift.backscatter.formats.run_log_reader import parse_reads

        reads, notices = parse_reads(as_text(data, path), str(path))
        return TagLog("run-log", pl.DataFrame(reads, _SCHEMA, orient="row"), notices)
    if b"\0" in data[:64] and not data.startswith((b"\xff\xfe", b"\xfe\xff")):
        return _from_llrp(data, str(path))
    return _from_item_test(as_text(data, path), str(path))


def _from_llrp(data: bytes, source: str) -> TagLog:
    require_extra("llrp", "llrpkit", "reading an LLRP capture")
    from airthrift.backscatter.formats.llrp_captures import parse_capture

    capture = parse_capture(data, source)
    if not capture.reads:
        raise InputError(f"{source}: holds no LLRP tag report, and is no ItemTest export")
    damaged = f"{source}: left out {capture.damaged} damaged or incomplete message(s)"
    rows = pl.DataFrame(capture.reads, _SCHEMA, orient="row").fill_nan(None)
    return TagLog("llrp", rows, (damaged,) if capture.damaged else ())


def _from_item_test(text: str, source: str) -> TagLog:
    table = parse_table(_with_plain_header(text), source, _REQUIRED, _OPTIONAL)
    epcs = table.text("epc").str.replace_all(r"^0[xX]|[\s'-]", "").str.to_uppercase()
    table.refuse(~epcs.str.contains("^[0-9A-F]+$"), "epc", "is not hexadecimal")
    antennas = table.numbers("antenna", 0, 65535, default=0)
    table.refuse(antennas % 1 != 0, "antenna", "is not a whole number")
    times_s = table.times_s("timestamp")
    rssi_dbm = table.numbers("rssi", -150, 40, default=np.nan)
    columns = epcs, antennas.astype(int), np.ones(len(table), int), rssi_dbm, times_s, times_s
    rows = pl.DataFrame(dict(zip(_SCHEMA, columns, strict=True)), _SCHEMA)
    return TagLog("itemtest", rows.fill_nan(None))


def _with_plain_header(text: str) -> str:
    """ItemTest names its columns in a ``//`` remark with commas, whatever separates its rows."""
    text = re.sub(r'(?m)^"(//.*?)"[;,\t|]*$', r"\1", text)
    header = find_header(text, _REQUIRED, _OPTIONAL)
    if header is None:
        return text
    body = re.sub(r"(?m)^([ \t]*//.*|[,;\t]+)$", "", text[header.body_offset :])
    first_row = re.search(r"(?m)^[^#\n].*\d:\d\d.*$", body[: MAX_TITLE_LINES * 1000])
    marks = [mark for mark in ";\t|," if first_row and mark in first_row[0]]
    separator = marks[0] if marks else header.separator
    return "\n" * (header.line - 1) + separator.join(header.titles) + "\n" + body
