import pytest

from tests.sandbox.secrets import Secrets
from tests.support.sandbox import sandbox  # noqa: F401


@pytest.fixture
def secrets(shop):
    return Secrets(shop)
