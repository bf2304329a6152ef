"""Random damage to a good file, for showing that a parser gives a result or our own error."""

import os
import re
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from airthrift.errors import AirthriftError

EXAMPLES = int(os.environ.get("AIRTHRIFT_FUZZ_EXAMPLES", 120))

TOKENS = ["", "0", "-1", "1e999", "1e300", "nan", "null", "true", "99999999999999999999", "0.5"]
TOKENS += ['"', '""', '"x"', ",", ";", "\n", "[", "[]", "{}", "\x00", "é", "0001-01-01", "9999"]


@st.composite
def damaged(draw, text):
    """``text`` with a few of its words or marks replaced, and sometimes cut short."""
    pieces = re.findall(r"[\w.-]+|\W", text)
    random = draw(st.randoms(use_true_random=True))
    words = [place for place, piece in enumerate(pieces) if piece[0].isalnum()]
    for _ in range(random.randint(1, 3)):
        place = random.choice(words if random.random() < 0.8 else range(len(pieces)))
        pieces[place] = random.choice(TOKENS if random.random() < 0.6 else pieces)
    return "".join(pieces[: random.randrange(len(pieces)) if random.random() < 0.1 else None])


@st.composite
def corrupted(draw, data):
    """``data`` with a few bytes changed, lost or repeated, mostly near its start."""
    random, data = draw(st.randoms(use_true_random=True)), bytearray(data)
    for _ in range(random.randint(1, 3)):
        place, size = int(len(data) * random.random() ** 2), random.choice([1, 1, 1, 2, 4, 8])
        same_size = [random.randbytes(size), bytes(size), b"\xff" * size] * 3
        data[place : place + size] = random.choice([*same_size, b"", data[place:][:size] * 2])
    return bytes(data[: random.randrange(len(data)) if random.random() < 0.1 else None])


def outcomes_of(contents, path, action, weight=1):
    """Whether ``action`` ended well or with our own error, for each content of ``path``."""
    outcomes = set()

    @settings(max_examples=round(weight * EXAMPLES))
    @given(contents)
    def check(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        outcomes.add(survives(action))

    check()
    return outcomes


def survives(action):
    """Whether ``action`` ran to its end; any error but our own fails the test."""
    with suppress(AirthriftError):
        action()
        return True
    return False
