import os

import pytest

from togi import sandbox

needs_sandbox = pytest.mark.skipif(
    not os.environ.get("CI") and sandbox.why_unavailable() is not None,
    reason="bubblewrap does not work here",
)
