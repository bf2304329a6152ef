"""What the emulator says of itself: its name, and its capabilities or a real reader's."""

from pathlib import Path

from llrpkit.protocol import enums, messages, params

from airthrift.backscatter.formats.llrp_messages import (
    MAX_MESSAGE_BYTES,
    DamagedMessage,
    Framer,
    FramingError,
    decode_body,
    has_header,
)
from airthrift.errors import InputError
from airthrift.files.text import read_bytes

NAME = "airthrift emulator"
SIGNATURE = params.LLRPStatus(error_description=NAME)
"""The status of its configuration. The capabilities may be a real reader's, and Wireshark 4.0
miscounts every Identification parameter, so neither can carry the name."""

_ANTENNAS = 4
# Identifier, encoding, link frequency in hertz, and Tari in nanoseconds.
_MODES = (
    (0, 0, 640_000, 6250),
    (1, 1, 640_000, 6250),
    (2, 2, 256_000, 18750),
    (3, 3, 160_000, 25000),
)

Answer = messages.GET_READER_CAPABILITIES_RESPONSE


def is_emulator(configuration: messages.GET_READER_CONFIG_RESPONSE) -> bool:
    """Whether results from this reader must be labelled as simulated."""
    return configuration.llrp_status == SIGNATURE


def load_capabilities(path: str | Path) -> Answer:
    """A saved GET_READER_CAPABILITIES_RESPONSE, with its header or without."""
    data = read_bytes(path, MAX_MESSAGE_BYTES)
    try:
        found = list(Framer().feed(data)) if has_header(data) else [decode_body(Answer, data)]
    except FramingError:
        found = []
    for message in found:
        if isinstance(message, Answer):
            return message
    causes = "".join(
        f" ({message.cause})" for message in found[:1] if isinstance(message, DamagedMessage)
    )
    raise InputError(
        f"{path}: not the bytes of a whole GET_READER_CAPABILITIES_RESPONSE or of its body{causes}"
    )


def default_capabilities() -> Answer:
    """A four-port FCC reader whose table, like real ones, goes past the legal limit."""
    gen2 = bytes([enums.AirProtocols.EPCGlobalClass1Gen2])
    return Answer(
        llrp_status=params.LLRPStatus(),
        general_device_capabilities=params.GeneralDeviceCapabilities(
            max_number_of_antenna_supported=_ANTENNAS,
            has_utc_clock_capability=True,
            reader_firmware_version=NAME,
            receive_sensitivity_table_entrys=[params.ReceiveSensitivityTableEntry(index=1)],
            gpio_capabilities=params.GPIOCapabilities(),
            per_antenna_air_protocols=[
                params.PerAntennaAirProtocol(antenna_id=antenna + 1, protocol_id=gen2)
                for antenna in range(_ANTENNAS)
            ],
        ),
        llrp_capabilities=params.LLRPCapabilities(
            max_num_priority_levels_supported=1,
            max_num_ro_specs=1,
            max_num_specs_per_ro_spec=1,
            max_num_inventory_parameter_specs_per_ai_spec=1,
        ),
        regulatory_capabilities=params.RegulatoryCapabilities(
            country_code=840,
            communications_standard=enums.CommunicationsStandard.US_FCC_Part_15,
            uhf_band_capabilities=_band(),
        ),
        air_protocol_llrp_capabilities=params.C1G2LLRPCapabilities(),
    )


def _band() -> params.UHFBandCapabilities:
    modes = [
        params.C1G2UHFRFModeTableEntry(
            mode_identifier=identifier,
            dr_value=True,
            m_value=encoding,
            bdr_value=link_hz >> encoding,
            pie_value=2000,
            min_tari_value=tari_ns,
            max_tari_value=tari_ns,
        )
        for identifier, encoding, link_hz, tari_ns in _MODES
    ]
    channels_khz = [902_750 + 500 * channel for channel in range(50)]
    hops = params.FrequencyHopTable(hop_table_id=1, frequency=channels_khz)
    return params.UHFBandCapabilities(
        transmit_power_level_table_entrys=[
            params.TransmitPowerLevelTableEntry(
                index=step + 1, transmit_power_value=1000 + 25 * step
            )
            for step in range(91)
        ],
        frequency_information=params.FrequencyInformation(
            hopping=True, frequency_hop_tables=[hops]
        ),
        air_protocol_uhfrf_mode_tables=[
            params.C1G2UHFRFModeTable(c1_g2_uhfrf_mode_table_entrys=modes)
        ],
    )
