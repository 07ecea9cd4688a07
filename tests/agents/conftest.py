import pytest

from tests.support.sandbox import sandbox  # noqa: F401
from tests.support.world import Repo


@pytest.fixture
def workspace(world):
    """A plain folder for an agent to work in."""
    (world.root / "workspace").mkdir()
    return Repo(world, world.root / "workspace")
