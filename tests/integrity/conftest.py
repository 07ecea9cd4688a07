import pytest

from tests.integrity.shop import project_files
from tests.support.world import World


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("integrity"))
    with pytest.MonkeyPatch.context() as patch:  # for the rules that are called in this process
        patch.setenv("XDG_CACHE_HOME", str(world.cache.parent))
        patch.setenv("GOCACHE", world.env["GOCACHE"])
        yield world.repo(project_files())


@pytest.fixture
def shop(project):
    """One repository serves a whole module, since making one costs more than judging it."""
    project.git("reset", "-q", "--hard", "main")
    return project
