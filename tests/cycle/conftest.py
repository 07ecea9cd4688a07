import pytest

from tests.cycle.project import Project


@pytest.fixture
def project(world):
    return Project(world)
