import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from airthrift import mesh
from airthrift.errors import InputError
from airthrift.mesh.export import export_plan
from tests.mesh.export.plans import HOSTILE, addresses_of, cells_of, hostile_plan, parents_of
from tests.mesh.networks import network_of

HOST = Path(__file__).parent / "host"


def test_each_mote_has_a_command_for_each_of_its_cells(plan):
    addresses = addresses_of(plan)
    files = export_plan(plan, "riot", addresses=addresses).files
    for node, address in addresses.items():
        assert files[f"cells/{address.hex()}.txt"].splitlines() == [
            f"openwsn cell add {slot} {channel} {direction} {addresses[peer].hex(':')}"
            for slot, channel, direction, peer in cells_of(plan, node)
        ]


def test_the_build_makes_room_and_diverts_each_function_that_is_replaced(plan):
    files = export_plan(plan, "riot").files
    settings = dict(re.findall(r"-D(\w+)=(\d+)", files["airthrift.mk"]))
    assert int(settings["SLOTFRAME_LENGTH"]) == plan.length
    assert int(settings["MAXACTIVESLOTS"]) == 1 + max(len(cells_of(plan, n)) for n in plan.ids)
    assert set(re.findall(r"--wrap=(\w+)", files["airthrift.mk"])) == set(
        re.findall(r"__wrap_(\w+)\(", files["airthrift_openwsn.c"])
    )


def test_no_name_reaches_a_command_or_a_path():
    bundle = export_plan(hostile_plan(), "riot")
    assert not any(name in path + text for name in HOSTILE for path, text in bundle.files.items())


@pytest.mark.parametrize(
    ("traffic", "hopping", "message"),
    [(300, None, "allows 255 of each"), (1, [1, 2], "channels 11 to 26")],
)
def test_what_openwsn_cannot_hold_is_refused(traffic, hopping, message):
    plan = mesh.plan(network_of("a-s", traffic=traffic), mesh.PlanOptions(hopping=hopping))
    with pytest.raises(InputError, match=message):
        export_plan(plan, "riot")


def test_the_replacements_fit_openwsn_and_follow_the_plan(plan, tmp_path):
    source = Path(os.environ.get("OPENWSN", ""))
    if not (source / "inc" / "opendefs.h").is_file() or not shutil.which("gcc"):
        pytest.skip("needs gcc, and OPENWSN to name a checkout of openwsn-fw")
    addresses = addresses_of(plan)
    export_plan(plan, "riot", addresses=addresses).write(tmp_path)
    folders = [source / name for name in ("inc", "bsp/boards", "drivers/common", "kernel")]
    includes = [f"-isystem{folder}" for folder in [HOST, *folders, *source.glob("openstack/*-*")]]
    program = [HOST / "openwsn_mote.c", f"-I{tmp_path}", "-o", tmp_path / "mote"]
    subprocess.run(
        ["gcc", "-Wall", "-Wextra", "-Werror", "-DIOTLAB_M3", *includes, *program], check=True
    )
    node, parent = next(iter(parents_of(plan).items()))
    printed = subprocess.check_output([tmp_path / "mote", str(addresses[node][-1])], text=True)
    channel = plan.hopping[(0x0504030201 + 2) % len(plan.hopping)]
    assert printed.splitlines() == [
        f"parent {addresses[parent][-1]}",
        f"channel {channel}",
        f"attempts {plan.max_attempts}",
        "slot 5 shared 0",
    ]
