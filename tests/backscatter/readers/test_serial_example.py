import re
import time
from pathlib import Path

import pytest

from airthrift.backscatter.link import PowerLimits
from tests.backscatter.reader_contract import ReaderContract

MANUAL = Path(__file__).parents[3] / "docs" / "readers.md"


class Module:
    def write(self, command):
        time.sleep(int(command.split()[2]) / 1e3)
        self.lines = [b"ABCD 12 -55.5\n", b"DONE\n"]

    def readline(self):
        return self.lines.pop(0)

    def close(self):
        pass


class TestTheManualsSerialReader(ReaderContract):
    @pytest.fixture
    def reader(self):
        blocks = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)
        names = {}
        exec(next(block for block in blocks if "class SerialReader" in block), names)
        return names["SerialReader"](Module(), PowerLimits(region="etsi"))
