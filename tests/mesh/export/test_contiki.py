import os
import re
import shutil
import subprocess
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

from airthrift import mesh
from airthrift.errors import InputError
from airthrift.mesh.export import export_plan
from tests.mesh.export.plans import addresses_of, cells_of, hostile_plan, parents_of
from tests.mesh.networks import network_of

HOST = Path(__file__).parent / "host"
STRICT = ["-Wall", "-Wextra", "-Werror"]
TX, RX, SHARED_FOR_ALL = 1, 2, 15

pytestmark = pytest.mark.skipif(not shutil.which("gcc"), reason="gcc is not installed")


def gcc(folder, *arguments):
    done = subprocess.run(["gcc", "-I.", *arguments], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert not done.stderr


def contiki_ng():
    folder = Path(os.environ.get("CONTIKI_NG", ""))
    if not (folder / "os" / "contiki.h").is_file():
        pytest.skip("CONTIKI_NG does not name a checkout of Contiki-NG")
    return folder.resolve()


def contiki_flags(ipv6):
    parts = ["os", "os/sys", "os/lib", "os/dev", "arch", "arch/platform/native", "arch/cpu/native"]
    return [
        *(f"-I{contiki_ng() / part}" for part in parts),
        '-DPROJECT_CONF_PATH="project-conf.h"',
        "-DMAC_CONF_WITH_TSCH=1",
        "-DROUTING_CONF_NULLROUTING=1",
        "-DNETSTACK_CONF_WITH_IPV6=1" if ipv6 else "-DNETSTACK_CONF_WITH_NULLNET=1",
    ]


def build_on_stand_ins(folder):
    for name in ["contiki.h", "net/linkaddr.h", "net/netstack.h", "net/mac/tsch/tsch.h"]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text('#include "contiki_stand_in.h"\n')
    sources = ["airthrift-schedule.c", HOST / "contiki_stand_in.c", HOST / "contiki_mote.c"]
    gcc(folder, *STRICT, "-pedantic", "-std=c99", f"-I{HOST}", *sources, "-o", "mote")


def build_on_contiki_ng(folder):
    """Its own schedule, queues and neighbour table, sized by our ``project-conf.h``."""
    names = "lib/list lib/memb lib/ringbufindex net/linkaddr net/nbr-table net/queuebuf"
    names += " net/mac/tsch/tsch-schedule net/mac/tsch/tsch-queue"
    sources = [contiki_ng() / "os" / f"{name}.c" for name in names.split()]
    sources += ["airthrift-schedule.c", HOST / "contiki_mote.c"]
    unused_parts = ["-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections"]
    gcc(folder, "-Wall", "-Werror", *contiki_flags(False), *unused_parts, *sources, "-o", "mote")


def boot(folder, plan, node):
    """What the mote printed, by first word, with addresses turned back into ids."""
    ids = {address.hex(): node for node, address in addresses_of(plan).items()}
    own = addresses_of(plan)[node].hex()
    output = subprocess.check_output([folder / "mote", own, *ids], text=True)
    printed = defaultdict(list)
    for kind, *words in map(str.split, output.splitlines()):
        printed[kind].append(tuple(ids.get(w, w) if len(w) == 16 else int(w) for w in words))
    return printed


@pytest.mark.parametrize("build", [build_on_stand_ins, build_on_contiki_ng])
def test_each_mote_installs_exactly_its_cells_and_joins_one_clock(plan, tmp_path, build):
    export_plan(plan, "contiki-ng", addresses=addresses_of(plan)).write(tmp_path)
    build(tmp_path)
    time_source = {}
    for node in plan.ids:
        printed = boot(tmp_path, plan, node)
        shared, *cells = printed["cell"]
        assert shared == (0, 0, SHARED_FOR_ALL, 1, "ff" * 8)
        assert cells == [
            (slot, channel, TX if direction == "tx" else RX, 0, peer)
            for slot, channel, direction, peer in cells_of(plan, node)
        ]
        assert (printed["length"], printed["on"]) == ([(plan.length,)], [()])
        assert printed["parent"] == [(p,) for n, p in parents_of(plan).items() if n == node]
        (time_source[node],) = [source for (source,) in printed["joins"]] or [None]
    assert max(len(cells_of(plan, node)) for node in plan.ids) > 32
    assert [node for node, source in time_source.items() if source is None] == [plan.sinks[0]]


def test_a_mote_that_is_not_in_the_plan_leaves_its_radio_off(plan, tmp_path):
    export_plan(plan, "contiki-ng").write(tmp_path)
    build_on_stand_ins(tmp_path)
    done = subprocess.run([tmp_path / "mote", "0123456789abcdef"], capture_output=True)
    assert (done.returncode, done.stdout) == (1, b"")


def test_the_project_compiles_against_contiki_ng_without_a_warning(plan, tmp_path):
    export_plan(plan, "contiki-ng").write(tmp_path)
    stack = [contiki_ng() / "os/net/mac/tsch" / name for name in ("tsch.c", "tsch-queue.c")]
    gcc(tmp_path, "-Wall", "-Werror", "-O2", *contiki_flags(True), "-c", *tmp_path.glob("*.c"))
    # The native platform has no radio timing, which only the stack's own sources need.
    timing = ["-DUS_TO_RTIMERTICKS(us)=(us)", "-DRTIMERTICKS_TO_US(ticks)=(ticks)"]
    gcc(tmp_path, "-Wall", "-Werror", *contiki_flags(True), *timing, "-c", *stack)


def test_names_stay_comments(tmp_path):
    plan = hostile_plan()
    export_plan(plan, "contiki-ng", addresses=addresses_of(plan)).write(tmp_path)
    build_on_stand_ins(tmp_path)
    assert len(boot(tmp_path, plan, "s")["cell"]) == 8


def settings(plan):
    text = export_plan(plan, "contiki-ng").files["project-conf.h"]
    return dict(re.findall(r"#define (\w+) (.+)", text))


def test_defaults_are_raised_to_what_the_plan_needs():
    network = network_of("a-s b-a", traffic=np.array([1, 20, 0]))
    options = mesh.PlanOptions(hopping=[11, 12, 13, 14, 15], max_attempts=9)
    assert {
        "TSCH_SCHEDULE_CONF_MAX_LINKS": "42",  # a receives 20, sends 21, and has the shared cell
        "QUEUEBUF_CONF_NUM": "22",
        "TSCH_QUEUE_CONF_NUM_PER_NEIGHBOR": "32",
        "TSCH_CONF_DEFAULT_HOPPING_SEQUENCE": "(uint8_t[]){ 11, 12, 13, 14, 15 }",
        "TSCH_CONF_MAC_MAX_FRAME_RETRIES": "8",
    }.items() <= settings(mesh.plan(network, options)).items()


def test_a_plan_made_for_the_default_tables_keeps_them():
    network = mesh.generate(mesh.Deployment(40, 0, 2, side_m=90), seed=1)
    assert int(settings(mesh.plan(network))["QUEUEBUF_CONF_NUM"]) > 8
    limited = settings(mesh.plan(network, mesh.PlanOptions(max_cells_per_node=40, max_queue=8)))
    assert limited["QUEUEBUF_CONF_NUM"] == limited["TSCH_QUEUE_CONF_NUM_PER_NEIGHBOR"] == "8"
    assert int(limited["TSCH_SCHEDULE_CONF_MAX_LINKS"]) <= 40


def test_a_queue_that_contiki_ng_cannot_have_is_refused():
    plan = mesh.plan(network_of("a-s", traffic=200))
    with pytest.raises(InputError, match=r"'a' needs 201 packet buffers.*--max-queue"):
        export_plan(plan, "contiki-ng")
