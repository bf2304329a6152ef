import pytest
from llrpkit.protocol import enums, messages, params

from airthrift.backscatter.physics.scenario import load_scenario
from airthrift.backscatter.readers.llrp.device import Device
from airthrift.backscatter.readers.llrp.identity import default_capabilities, load_capabilities
from airthrift.backscatter.readers.llrp.specs import SPEC_ID, Burst, burst_spec
from airthrift.errors import InputError


@pytest.fixture
def device():
    return Device(default_capabilities(), load_scenario("shelf"))


def run(device, spec, seconds=3):
    device.handle(messages.ADD_ROSPEC(ro_spec=spec))
    device.handle(messages.ENABLE_ROSPEC(ro_spec_id=SPEC_ID))
    device.handle(messages.START_ROSPEC(ro_spec_id=SPEC_ID))
    for tick in range(100 * seconds):
        device.advance((tick + 1) / 100)
    reports = [m for m in device.outbox if isinstance(m, messages.RO_ACCESS_REPORT)]
    return [tag.tag_seen_count.tag_count for report in reports for tag in report.tag_report_datas]


def spec_of(power_index=60, mode=2, session=0, antenna=0):
    return burst_spec(Burst(power_index, mode, 1000, session), [antenna], 1, 1)


def test_a_timed_spec_reports_each_read_and_stops_by_itself(device):
    counts = run(device, spec_of())
    assert set(counts) == {1}
    assert len(counts) == device.airtime.reads > 100
    assert device.airtime.carrier_s == pytest.approx(1.0)


def test_session_2_suppresses_repeat_reads(device):
    assert run(device, spec_of(session=2)) == [1]


def test_reads_add_up_in_one_report_at_the_end(device):
    spec = spec_of()
    spec.ro_report_spec.n = 0
    assert run(device, spec) == [device.airtime.reads]


def test_an_antenna_with_no_tags_reads_none(device):
    assert run(device, spec_of(antenna=2)) == []


@pytest.mark.parametrize(("trigger", "carrier_s"), [("Immediate", 3.0), ("Periodic", 2.0)])
def test_a_start_trigger_repeats_the_spec(device, trigger, carrier_s):
    spec = spec_of()
    spec.ro_boundary_spec.ro_spec_start_trigger = params.ROSpecStartTrigger(
        ro_spec_start_trigger_type=enums.ROSpecStartTriggerType[trigger],
        periodic_trigger_value=params.PeriodicTriggerValue(period=1500)
        if trigger == "Periodic"
        else None,
    )
    run(device, spec)
    assert device.airtime.carrier_s == pytest.approx(carrier_s)


@pytest.mark.parametrize("spec", [spec_of(power_index=0), spec_of(mode=4), spec_of(antenna=5)])
def test_a_setting_outside_the_tables_is_refused(device, spec):
    assert run(device, spec) == []
    assert device.outbox[0].llrp_status.status_code != enums.StatusCode.M_Success


@pytest.mark.parametrize("header_bytes", [0, 10])
def test_capabilities_load_whole_or_as_a_bare_body(tmp_path, header_bytes):
    (tmp_path / "saved").write_bytes(default_capabilities().to_bytes()[header_bytes:])
    assert load_capabilities(tmp_path / "saved") == default_capabilities()


@pytest.mark.parametrize(
    "data", [b"", b"{}", default_capabilities().to_bytes()[:99], messages.KEEPALIVE().to_bytes()]
)
def test_other_bytes_are_no_capabilities(tmp_path, data):
    (tmp_path / "saved").write_bytes(data)
    with pytest.raises(InputError, match="GET_READER_CAPABILITIES_RESPONSE"):
        load_capabilities(tmp_path / "saved")
