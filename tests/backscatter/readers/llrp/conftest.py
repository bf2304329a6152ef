import pytest

from tests.backscatter.readers.llrp.bench import Bench


@pytest.fixture
def make_bench():
    made = []

    def make(*arguments, **options):
        made.append(Bench(*arguments, **options))
        return made[-1]

    yield make
    for bench in made:
        bench.close()


@pytest.fixture
def bench(make_bench):
    return make_bench()
