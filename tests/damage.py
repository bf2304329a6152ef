"""Random damage to a good file, for showing that a parser gives a result or our own error."""

import re
from contextlib import suppress

from hypothesis import strategies as st

from airthrift.errors import AirthriftError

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


def survives(action):
    """Whether ``action`` ran to its end; any error but our own fails the test."""
    with suppress(AirthriftError):
        action()
        return True
    return False
