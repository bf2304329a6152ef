"""What all exports share, and the CSV tables."""

import csv
import io
from dataclasses import replace

import pytest

from airthrift import mesh
from airthrift.errors import CheckError, InputError
from airthrift.mesh.export import export_plan, read_addresses
from airthrift.mesh.export.motes import Fleet
from tests.mesh.export.plans import addresses_of, hostile_plan
from tests.mesh.networks import network_of


def rows(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def test_the_table_has_every_cell_with_its_addresses(plan):
    addresses, cells = addresses_of(plan), plan.cells
    table = rows(export_plan(plan, "csv", addresses=addresses).files["cells.csv"])
    assert [(int(r["slot"]), int(r["channel"]), r["tx"], r["rx"], r["radio"]) for r in table] == [
        (slot, channel, plan.ids[tx], plan.ids[rx], "high" if high else "low")
        for slot, channel, tx, rx, high in zip(
            cells.slot, cells.channel, cells.tx, cells.rx, cells.high, strict=True
        )
    ]
    assert all(row["rx_address"] == addresses[row["rx"]].hex(":") for row in table)


def test_a_formula_stays_text():
    senders = {row["tx"] for row in rows(export_plan(hostile_plan(), "csv").files["cells.csv"])}
    assert {"'=cmd|' /C calc'!A0", "line\nbreak\\"} <= senders


@pytest.mark.parametrize("to", ["csv", "contiki-ng", "riot", "tsch-sim"])
def test_an_edited_plan_that_collides_is_not_exported(plan, to):
    broken = replace(plan, cells=replace(plan.cells, channel=0 * plan.cells.channel))
    with pytest.raises(CheckError, match="collides with"):
        export_plan(broken, to)


def test_only_tables_are_made_of_an_analysis(plan):
    analysis = replace(plan, technology="zigbee")
    assert "cells.csv" in export_plan(analysis, "csv").files
    with pytest.raises(InputError, match="a zigbee network cannot load"):
        export_plan(analysis, "contiki-ng")


def test_routes_that_part_cannot_be_pinned():
    network = network_of("a-s b-s c-a c-b", traffic=2)
    plan = mesh.plan(replace(network, routes=((2, 0, 3), (2, 1, 3))))
    with pytest.raises(InputError, match="through 'c' part there"):
        export_plan(plan, "riot")


def test_a_users_own_makefile_is_left_alone_but_an_export_is_replaced(plan, tmp_path):
    bundle = export_plan(plan, "contiki-ng")
    (tmp_path / "Makefile").write_text("mine")
    with pytest.raises(InputError, match="Makefile: exists and was not written by an export"):
        bundle.write(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    (tmp_path / "Makefile").write_text(bundle.files["Makefile"] + "# of an older plan")
    bundle.write(tmp_path)
    assert (tmp_path / "Makefile").read_text() == bundle.files["Makefile"]


def time_sources(edges):
    motes = Fleet.of(mesh.plan(network_of(edges, sinks="st")), None).motes
    return {mote.id: motes[mote.time_source].id for mote in motes if mote.time_source >= 0}


def test_time_crosses_to_a_second_tree_and_runs_up_to_its_sink():
    assert time_sources("a-s b-t a-b:0.5") == {"a": "s", "b": "a", "t": "b"}


def test_trees_out_of_earshot_keep_their_own_clocks():
    assert time_sources("a-s b-t") == {"a": "s", "b": "t"}


def test_addresses_are_read_in_any_usual_spelling(tmp_path):
    spellings = ["00:12:4B:00:06:0D:B4:59", "0012.4b00.060d.b459", "0x00124b00060db459"]
    path = tmp_path / "motes.csv"
    path.write_text("Node;EUI-64\n" + "\n".join(f"n{n};{s}" for n, s in enumerate(spellings)))
    assert read_addresses(path) == dict.fromkeys(
        ["n0", "n1", "n2"], bytes.fromhex(spellings[2][2:])
    )


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("a,1.24E+13\ns,0000000000000002", "line 2: address '1.24E.13' is not a unicast EUI-64"),
        ("a,ffffffffffffffff\ns,0000000000000002", "line 2: address"),
        ("a,0000000000000001\na,0000000000000002", "line 3: id 'a' is listed twice"),
        ("a,0000000000000001", "lacks 1 nodes of the plan: 's'"),
        ("a,0000000000000001\ns,0000000000000001", "'s' and 'a' have one address"),
    ],
)
def test_a_bad_address_table_is_refused(tmp_path, table, message):
    (tmp_path / "motes.csv").write_text("id,address\n" + table)
    plan = mesh.plan(network_of("a-s"))
    with pytest.raises(InputError, match=message):
        export_plan(plan, "riot", addresses=read_addresses(tmp_path / "motes.csv"))


@pytest.mark.parametrize(
    ("ids", "expected", "is_made_up"),
    [
        (("7", "300"), ["012c" * 4, "0007" * 4], True),
        (("0", "1"), ["0001" * 4, "0002" * 4], True),
        (
            ("05-43-32-ff-03-d9-98-81", "054332ff03d99882"),
            ["054332ff03d99882", "054332ff03d99881"],
            False,
        ),
    ],
)
def test_without_a_table_the_ids_or_cooja_give_the_addresses(ids, expected, is_made_up):
    fleet = Fleet.of(mesh.plan(replace(network_of("a-s"), ids=ids)), None)
    assert [mote.address.hex() for mote in fleet.motes] == expected
    assert bool(fleet.notices) == is_made_up
