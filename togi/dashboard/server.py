"""The page's server. Specs steer agents, so only the user's own browser may reach it."""

import asyncio
import contextlib
import json
import secrets
import socket
import threading
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketClose, WebSocketDisconnect

from togi.dashboard.page_data import EventFollower, PageData
from togi.dashboard.specs import SpecFolder
from togi.errors import Blocked, TogiError, UsageError
from togi.state.schema import read_json, validate

HOST = "127.0.0.1"

_ASSETS = Path(__file__).with_name("assets")
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_POLL_SECONDS = 0.25
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


@dataclass(frozen=True)
class _Paging:
    sort: str = "cycle"
    descending: bool = True
    page: int = 0


@dataclass(frozen=True)
class _Edit:
    text: str = ""
    revision: str = ""


@contextlib.contextmanager
def serving(page_data: PageData, port: int) -> Iterator[str]:
    """Serve in the background, and yield the page's address. Port 0 takes any free one."""
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        why = str(error.strerror).partition(" (")[0]
        raise UsageError(f"cannot listen on port {port}: {why}; try another --port") from None
    port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
    app = _guarded(_application(page_data, token), port, token)
    settings = uvicorn.Config(app, log_level="error", lifespan="off", timeout_graceful_shutdown=2)
    server = uvicorn.Server(settings)
    thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
    thread.start()
    try:
        yield f"http://{HOST}:{port}/?token={token}"
    finally:
        server.should_exit = True
        thread.join()


def _guarded(app: ASGIApp, port: int, token: str) -> ASGIApp:
    hosts = (f"{HOST}:{port}", f"localhost:{port}")

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        asked = HTTPConnection(scope)
        host, given = asked.headers.get("host"), asked.query_params.get("token", "")
        own = host in hosts and asked.headers.get("origin") in (None, f"http://{host}")
        if own and secrets.compare_digest(given.encode(), token.encode()):
            await app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocketClose()(scope, receive, send)
        else:
            refusal = PlainTextResponse("Open the address that `togi dashboard` printed.", 403)
            await refusal(scope, receive, send)

    return guard


def _application(page_data: PageData, token: str) -> Starlette:
    specs = SpecFolder(page_data.records.config)

    def asset(request: Request) -> Response:
        path = _ASSETS / request.path_params.get("name", "index.html")
        if path not in _ASSETS.iterdir():
            return Response(status_code=404)
        text = path.read_text(encoding="utf-8").replace("{{token}}", token)
        return Response(text, headers=_HEADERS, media_type=_MEDIA_TYPES[path.suffix])

    def results(request: Request, _: bytes) -> object:
        paging = validate(_Paging, dict(request.query_params), "the query")
        return page_data.results(paging.sort, paging.descending, max(paging.page, 0))

    def edit(request: Request, body: bytes) -> object:
        name, sent = request.path_params["name"], validate(_Edit, read_json(body, "edit"), "edit")
        if request.method == "PUT":
            specs.save(name, sent.text, sent.revision)
        else:
            specs.delete(name, sent.revision)
        return specs.listing()

    async def feed(websocket: WebSocket) -> None:
        await _feed(websocket, page_data)

    return Starlette(
        routes=[
            Route("/", asset),
            Route("/assets/{name}", asset),
            Route("/api/overview", _json(lambda *_: page_data.overview())),
            Route("/api/results", _json(results)),
            Route("/api/runs", _json(lambda *_: page_data.runs())),
            Route("/api/runs/{name}", _json(lambda r, _: page_data.run(**r.path_params))),
            Route(
                "/api/runs/{name}/{attempt}", _json(lambda r, _: page_data.diff(**r.path_params))
            ),
            Route("/api/specs", _json(lambda *_: specs.listing())),
            Route("/api/specs/{name}", _json(edit), methods=["PUT", "DELETE"]),
            WebSocketRoute("/ws", feed),
        ]
    )


def _json(answer: Callable[[Request, bytes], object]) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        try:
            found, status = await run_in_threadpool(answer, request, await request.body()), 200
        except (TogiError, OSError) as error:
            found, status = {"error": str(error)}, 409 if isinstance(error, Blocked) else 400
        return Response(json.dumps(found), status, _HEADERS, "application/json")

    return endpoint


async def _feed(websocket: WebSocket, page_data: PageData) -> None:
    await websocket.accept()
    follower = await run_in_threadpool(EventFollower, page_data)
    # The page never speaks, so whatever arrives is the end of the connection.
    closed = asyncio.ensure_future(websocket.receive())
    with contextlib.suppress(WebSocketDisconnect):
        while not closed.done():
            if (news := await run_in_threadpool(follower.news)) and not closed.done():
                await websocket.send_text(json.dumps(news))
            await asyncio.wait([closed], timeout=_POLL_SECONDS)
