"""The ROSpec that carries out one burst, and what any ROSpec asks of the radio."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from llrpkit.protocol import enums, params

SPEC_ID = 0x41495254
"""Spells AIRT, so that a spec left by a killed run is known as ours."""

_EXPECTED_TAGS = 16


class Burst(NamedTuple):
    """A burst in the reader's own terms.

    In session 0 a tag answers again at once. In the others it stays silent for seconds, and the
    read rate would measure that silence rather than the link.
    """

    power_index: int
    mode: int
    duration_ms: int
    session: int = 0


def burst_spec(
    burst: Burst, antennas: Sequence[int], hop_table: int, channel: int
) -> params.ROSpec:
    """It starts only when told, and stops by itself: a reader whose client dies falls silent."""
    inventory = params.C1G2InventoryCommand(
        c1_g2_rf_control=params.C1G2RFControl(mode_index=burst.mode, tari=0),
        c1_g2_singulation_control=params.C1G2SingulationControl(
            session=burst.session, tag_population=_EXPECTED_TAGS
        ),
    )
    transmitter = params.RFTransmitter(
        hop_table_id=hop_table, channel_index=channel, transmit_power=burst.power_index
    )
    radios = [
        params.AntennaConfiguration(
            antenna_id=antenna,
            rf_transmitter=transmitter,
            air_protocol_inventory_command_settings=[inventory],
        )
        for antenna in antennas
    ]
    parameters = params.InventoryParameterSpec(
        inventory_parameter_spec_id=1,
        protocol_id=enums.AirProtocols.EPCGlobalClass1Gen2,
        antenna_configurations=radios,
    )
    boundary = params.ROBoundarySpec(
        ro_spec_start_trigger=params.ROSpecStartTrigger(),
        ro_spec_stop_trigger=params.ROSpecStopTrigger(
            ro_spec_stop_trigger_type=enums.ROSpecStopTriggerType.Duration,
            duration_trigger_value=burst.duration_ms,
        ),
    )
    antenna_spec = params.AISpec(
        antenna_ids=list(antennas),
        ai_spec_stop_trigger=params.AISpecStopTrigger(),
        inventory_parameter_specs=[parameters],
    )
    return params.ROSpec(
        ro_spec_id=SPEC_ID,
        ro_boundary_spec=boundary,
        spec_parameters=[antenna_spec],
        ro_report_spec=report_every_read(),
    )


def report_every_read() -> params.ROReportSpec:
    """Each read is sent at once, so a dropped connection loses none that came before it."""
    return params.ROReportSpec(
        ro_report_trigger=enums.ROReportTriggerType.Upon_N_Tags_Or_End_Of_ROSpec,
        n=1,
        tag_report_content_selector=params.TagReportContentSelector(
            enable_antenna_id=True,
            enable_peak_rssi=True,
            enable_first_seen_timestamp=True,
            enable_tag_seen_count=True,
        ),
    )


def antenna_specs(spec: params.ROSpec) -> list[params.AISpec]:
    return [part for part in spec.spec_parameters if isinstance(part, params.AISpec)]


def radio_configurations(spec: params.ROSpec) -> Iterator[params.AntennaConfiguration]:
    for part in antenna_specs(spec):
        for parameters in part.inventory_parameter_specs:
            yield from parameters.antenna_configurations


def radio_settings(radio: params.AntennaConfiguration) -> dict[str, int]:
    """Those fields of a ``Burst`` that ``radio`` sets."""
    settings = {"power_index": radio.rf_transmitter.transmit_power} if radio.rf_transmitter else {}
    for command in radio.air_protocol_inventory_command_settings:
        if command.c1_g2_rf_control:
            settings["mode"] = command.c1_g2_rf_control.mode_index
        if command.c1_g2_singulation_control:
            settings["session"] = command.c1_g2_singulation_control.session
    return settings


def duration_ms(spec: params.ROSpec) -> int | None:
    """After how long the spec's own trigger stops it."""
    stop = spec.ro_boundary_spec.ro_spec_stop_trigger
    is_timed = stop.ro_spec_stop_trigger_type == enums.ROSpecStopTriggerType.Duration
    return stop.duration_trigger_value if is_timed else None


def carries_out(spec: params.ROSpec, burst: Burst) -> bool:
    """Whether a spec that was read back still says ``burst``, for every antenna in it."""
    radios = [
        radio_settings(radio) | {"duration_ms": duration_ms(spec)}
        for radio in radio_configurations(spec)
    ]
    return bool(radios) and all(radio == burst._asdict() for radio in radios)
