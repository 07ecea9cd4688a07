"""`togi dashboard`: one local page for every kind of run."""

from importlib.util import find_spec

from togi.errors import UsageError

PORT = 3456


def require_extra() -> None:
    if not all(map(find_spec, ("starlette", "uvicorn", "websockets"))):
        raise UsageError("the dashboard is an extra; install togi as `togi[dashboard]`")
