import os
import socket

import pytest

from tests.agents.model_server import ModelServer
from tests.real_agents import install
from tests.real_agents.drivers import DRIVERS
from tests.support.sandbox import sandbox  # noqa: F401

CHOSEN = os.environ.get("REAL_AGENTS", "").split() or list(install.VERSIONS)


def pytest_collection_modifyitems(items):
    items[:] = [item for item in items if _agent_of(item) in (*CHOSEN, None)]


def _agent_of(item):
    return item.callspec.params.get("name") if hasattr(item, "callspec") else None


@pytest.fixture(autouse=True)
def own_install(world, name):
    assert [card for _, card in socket.if_nameindex()] == ["lo"], "run scripts/test-agents"
    world.env["PATH"] = f"{install.home(name) / 'bin'}{os.pathsep}{world.env['PATH']}"


@pytest.fixture
def driver(name):
    return DRIVERS[name]


@pytest.fixture
def server(world, driver):
    with ModelServer() as server:
        driver.connect(world, server.url)
        yield server
