import pytest

from airthrift.backscatter.link import PowerLimits
from airthrift.backscatter.readers.regions import permitted_powers
from airthrift.errors import InputError

TABLE_DBM = [10 + step / 4 for step in range(91)]


@pytest.mark.parametrize(
    ("limits", "reader_region", "highest_dbm"),
    [
        (PowerLimits(), "fcc", 27.0),
        (PowerLimits(antenna_gain_dbi=2), "fcc", 30.0),
        (PowerLimits(cable_loss_db=1.6), "fcc", 28.5),
        (PowerLimits(), "etsi", 26.0),
        (PowerLimits(antenna_gain_dbi=0), "etsi", 32.5),
        (PowerLimits(max_power_dbm=40), "fcc", 27.0),
        (PowerLimits(max_power_dbm=20.24), "fcc", 20.0),
        (PowerLimits(region="FCC"), "etsi", 26.0),
        (PowerLimits(region="etsi"), None, 26.0),
        (PowerLimits(max_power_dbm=21, region="japan"), None, 21.0),
    ],
)
def test_the_least_limit_binds_and_is_rounded_down(limits, reader_region, highest_dbm):
    assert permitted_powers(TABLE_DBM, limits, reader_region)[-1] == highest_dbm


@pytest.mark.parametrize(
    ("limits", "reader_region", "message"),
    [
        (PowerLimits(), None, "region is unknown"),
        (PowerLimits(region="mars"), "fcc", "'mars' is unknown"),
        (PowerLimits(max_power_dbm=9.9), "fcc", "lowest step is 10"),
    ],
)
def test_no_limit_or_one_below_the_table_is_refused(limits, reader_region, message):
    with pytest.raises(InputError, match=message):
        permitted_powers(TABLE_DBM, limits, reader_region)
