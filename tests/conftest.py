import pytest
from hypothesis import settings

from tests.support import tools
from tests.support.shop import hooked, shop  # noqa: F401
from tests.support.world import World

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


def pytest_configure(config):
    if not hasattr(config, "workerinput"):
        tools.install()


@pytest.fixture
def world(tmp_path):
    return World(tmp_path)
