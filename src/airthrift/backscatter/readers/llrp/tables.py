"""What a reader's capabilities say of its powers, modes and region."""

from collections.abc import Mapping
from dataclasses import dataclass

from llrpkit import IMPINJ_PEN
from llrpkit.protocol import enums, messages, params

from airthrift.backscatter.link import Rate
from airthrift.errors import InputError

_AUTOMATIC_MODES = range(1000, 2000)
"""In these, an Impinj reader picks the link itself, and the table holds placeholders."""

_HIGHEST_LINK_HZ = 640e3
_UPPER_BAND_KHZ = range(915_000, 921_001)


@dataclass(frozen=True)
class Tables:
    """Powers by index and rates by mode identifier. Neither key is a position in the table.

    ``max_specs`` is how many ROSpecs the reader holds at once, and 0 for any number.
    """

    powers_dbm: Mapping[int, float]
    rates: Mapping[int, Rate]
    automatic_modes: frozenset[int]
    region: str | None
    hop_table: int
    antennas: int
    max_specs: int


def read_tables(answer: messages.GET_READER_CAPABILITIES_RESPONSE, source: str) -> Tables:
    """Digest a reader's capabilities."""
    rules, device = answer.regulatory_capabilities, answer.general_device_capabilities
    band = rules.uhf_band_capabilities if rules else None
    if rules is None or band is None:
        raise InputError(f"{source}: the capabilities hold no power table")
    modes = [
        mode
        for table in band.air_protocol_uhfrf_mode_tables
        for mode in table.c1_g2_uhfrf_mode_table_entrys
        if mode.bdr_value > 0 and mode.m_value <= enums.C1G2MValue.MV_8
    ]
    if not modes:
        raise InputError(f"{source}: the capabilities hold no usable mode")
    fixed = [mode for mode in modes if mode.mode_identifier not in _AUTOMATIC_MODES] or modes
    rates = _rates(fixed, bool(device and device.device_manufacturer_name == IMPINJ_PEN))
    hop_tables = band.frequency_information.frequency_hop_tables
    return Tables(
        {
            step.index: step.transmit_power_value / 100
            for step in band.transmit_power_level_table_entrys
        },
        rates,
        frozenset(mode.mode_identifier for mode in modes).difference(rates),
        _region(rules.communications_standard, band.frequency_information),
        hop_tables[0].hop_table_id if hop_tables else 0,
        device.max_number_of_antenna_supported if device else 1,
        answer.llrp_capabilities.max_num_ro_specs if answer.llrp_capabilities else 1,
    )


def _rates(modes: list[params.C1G2UHFRFModeTableEntry], is_impinj: bool) -> dict[int, Rate]:
    """LLRP defines the rate field as bits a second, but Impinj puts the link frequency there."""
    holds_link_frequency = is_impinj or any(
        mode.bdr_value << mode.m_value > _HIGHEST_LINK_HZ for mode in modes
    )
    return {
        mode.mode_identifier: Rate(
            int(mode.m_value),
            float(mode.bdr_value << (0 if holds_link_frequency else mode.m_value)),
        )
        for mode in modes
    }


def _region(standard: int, frequencies: params.FrequencyInformation) -> str | None:
    if standard == enums.CommunicationsStandard.US_FCC_Part_15:
        return "fcc"
    if standard != enums.CommunicationsStandard.ETSI_302_208:
        return None
    fixed = frequencies.fixed_frequency_table
    if fixed and fixed.frequency and not frequencies.frequency_hop_tables:
        return "etsi-upper" if all(khz in _UPPER_BAND_KHZ for khz in fixed.frequency) else "etsi"
    return "etsi"
