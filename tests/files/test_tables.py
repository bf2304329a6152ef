import bz2
import gzip
import lzma

import numpy as np
import pytest

from airthrift.errors import InputError
from airthrift.files.tables import parse_table, read_table

COLUMNS = {"src": ["from"], "pdr": []}


def table(text):
    return parse_table(text, "t.csv", COLUMNS)


@pytest.mark.parametrize(
    "text",
    [
        "src,pdr\n007,0.5\nKüche,1\n",
        "\ufeffSRC;Pdr\r\n007;0,5\r\nKüche;1",
        "Survey, hall 2\n\nFrom\tPDR\n\n007\t50%\n\t\nKüche\t100 %\n\n",
        'sep=,\n"src", "pdr",note\n"007", "0,5",x\n Küche ,1.0,\n',
        "  src   pdr\n 007   0.5 \nKüche 1e0\n",
        "src,pdr\n007,0.5\nKüche,1\nTotal:,1.5\n",
        "src|pdr (%)\r007|50\rKüche|100\r",
        "src,pdr,,\n007,.5,,\n# moved\nsrc,pdr,,\nKüche,1,,\n",
    ],
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress, lzma.compress, bz2.compress])
def test_a_file_as_people_save_it_reads_like_the_clean_one(tmp_path, text, pack):
    (tmp_path / "t").write_bytes(pack(text.encode()))
    result = read_table(tmp_path / "t", COLUMNS)
    assert result.text("src").to_list() == ["007", "Küche"]
    assert result.numbers("pdr").tolist() == [0.5, 1.0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("title\nsrc,pdr\n\na,1\nb,high\n", "t.csv, line 5: pdr 'high' is not a number"),
        ("src,pdr\na,\n", "line 2: pdr is empty"),
        ("src,pdr\na,inf\n", "line 2: pdr 'inf' is not a number"),
        ("src,pdr\na,95\n", "line 2: pdr '95' is outside 0 to 1"),
        ("src,pdr\na,0,5\n", "line 2: more cells than the 2"),
        ('src,pdr\na,"1,234"\n', "decimal comma or a thousands mark"),
        ("src,quality\na,1\n", "no header with the columns src, pdr"),
        ("src,pdr,PDR\na,1,0\n", "pdr appears twice"),
        ("src,pdr\n", "no rows"),
        ('src,pdr\n"a,1\nb,1\n', "quotation mark"),
    ],
)
def test_a_bad_table_gets_its_place_and_cause(text, message):
    with pytest.raises(InputError, match=message):
        table(text).numbers("pdr", 0, 1)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.234,5", "2.000", "0,5"], [1234.5, 2000, 0.5]),
        (["1,234.5", "2,000", "0.5"], [1234.5, 2000, 0.5]),
        (["\N{MINUS SIGN}3", "1 234", "n/a"], [-3, 1234, 9]),
    ],
)
def test_the_column_settles_what_a_comma_means(cells, values):
    text = "src\tpdr\n" + "".join(f"a\t{cell}\n" for cell in cells)
    assert table(text).numbers("pdr", default=9).tolist() == values


@pytest.mark.parametrize(
    "cell",
    [
        "2018-01-13T16:21:00.0",
        "2018-01-13 16:21:00Z",
        "2018-01-13T17:21:00+01:00",
        "13.01.2018 16:21",
        "1/13/18 4:21 PM",
        "13/01/2018 16:21:00",
        "Jan 13, 2018 16:21:00",
    ],
)
def test_date_spellings_give_the_same_instant(cell):
    expected = np.datetime64("2018-01-13T16:21:00").astype(int)
    assert table(f"src;pdr\n{cell};1\n").times_s("src").tolist() == [expected]


def test_a_date_with_two_readings_is_refused():
    with pytest.raises(InputError, match=r"line 2: .*day-first or month-first"):
        table("src,pdr\n01/02/2024 10:00,1\n").times_s("src")


def test_a_point_that_may_group_thousands_is_refused_beside_decimal_commas():
    def heights(rows):
        return parse_table(f"x;y\n{rows}", "file", {"x": [], "y": []}).numbers("y").tolist()

    assert heights("0.5;1.200\n1;7") == [1.2, 7]
    assert heights("0,5;1.200\n1;7,5") == [1200, 7.5]
    with pytest.raises(InputError, match=r"line 2: y '1\.200' could hold a decimal point"):
        heights("0,5;1.200\n1;7")
