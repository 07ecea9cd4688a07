"""Who the server answers, and what it will not tell or do."""

import http.client
import json
from urllib.parse import urlsplit

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

PAGES = ["/", "/assets/live.js", "/api/overview", "/api/results", "/api/runs", "/api/specs"]


def ask(address, path, method="GET", body=None, query=None, **headers):
    parts = urlsplit(address)
    connection = http.client.HTTPConnection(parts.netloc)
    connection.request(method, f"{path}?{parts.query if query is None else query}", body, headers)
    with connection.getresponse() as response:
        return response.status, response.read().decode()


def test_it_needs_the_token_and_its_own_host_and_origin(project, serve):
    target = "http://127.0.0.1:1/s3cret-hook"
    address = serve(project.configure(notifications={"provider": "slack", "target": target}))
    parts = urlsplit(address)

    assert parts.hostname == "127.0.0.1"
    for path in PAGES:
        status, text = ask(address, path)
        assert status == 200
        assert "s3cret" not in text
        assert ask(address, path, query="")[0] == 403
        assert ask(address, path, query="token=%C3%A9")[0] == 403
        assert ask(address, path, Host="other.example")[0] == 403
        assert ask(address, path, Origin="http://other.example")[0] == 403
    feed = f"ws://{parts.netloc}/ws"
    with connect(f"{feed}?{parts.query}", proxy=None) as socket:
        assert json.loads(socket.recv()) == {"events": []}
    for url, origin in ((feed, None), (f"{feed}?{parts.query}", "http://other.example")):
        with pytest.raises(InvalidStatus, match="403"):
            connect(url, origin=origin, proxy=None)


def test_bad_requests_are_refused_and_write_nothing(project, serve):
    address, edit = serve(project), json.dumps({"text": "New."})
    before = project.repo.snapshot()

    assert ask(address, "/api/specs/..%2Foutside", "PUT", edit)[0] == 404
    assert ask(address, "/api/specs/.hidden", "PUT", edit)[0] == 400
    assert ask(address, "/api/specs/notes", "PUT", edit)[0] == 409
    assert ask(address, "/api/specs/new", "PUT", "{")[0] == 400
    assert ask(address, "/api/runs/none")[0] == 400
    assert ask(address, "/assets/..")[0] == 404
    assert project.repo.snapshot() == before


def test_a_taken_port_is_named(project, serve):
    port = urlsplit(serve(project)).port
    assert "try another --port" in project.repo.togi("dashboard", "--port", port).expect(64).stderr
