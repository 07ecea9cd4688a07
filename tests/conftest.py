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
    world = World(tmp_path)
    # Linking togi's Go helper anew would add half a second to every test.
    helpers = tools.KEPT / "helper"
    helpers.mkdir(exist_ok=True)
    world.cache.mkdir(parents=True)
    (world.cache / "helper").symlink_to(helpers)
    return world
