import pytest

from tests.build.shop import BUGGY, FILES
from tests.support.world import World


# No test changes these two, and sharing them keeps Go's caches warm.
@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    return World(tmp_path_factory.mktemp("shop")).repo(FILES)


@pytest.fixture(scope="session")
def branch(tmp_path_factory):
    repo = World(tmp_path_factory.mktemp("branch")).repo(FILES)
    repo.commit({"shipping.go": BUGGY}, "Ship for free from 50.00")
    return repo
