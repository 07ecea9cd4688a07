"""Every notice goes to a server on the loopback that the test starts."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.cycle.project import APPENDS
from tests.cycle.test_cycles import CART, CART_TEST

SECRET = "s3cret-hook"


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.server.received.append((self.headers, body))
        self.send_response(self.server.status)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.received, server.status = [], 200
        server.url = f"http://127.0.0.1:{server.server_port}/{SECRET}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_each_event_has_its_priority_and_failure_follows_the_threshold(project, server):
    events = ["breakthrough", "failure", "status", "cycle_complete"]
    project.seed("coder", [7, 7, 7])
    project.script(coder=[APPENDS], reviewer=["echo 9/10", "echo 7/10"]).configure(
        ratchet={"threshold": 8, "maxRetries": 1},
        notifications={"provider": "webhook", "target": server.url, "events": events},
    ).run(2)

    notices = [json.loads(body) for _, body in server.received]
    assert [(notice["title"], notice["priority"]) for notice in notices] == [
        ("togi: breakthrough", "high"),
        ("togi: cycle complete", "low"),
        ("togi: failure", "default"),
        ("togi: cycle complete", "low"),
        ("togi: status", "low"),
    ]
    assert notices[-1]["body"] == "Cycle 5: discard, notes, 7/10. 5 cycles so far, 80% kept"


@pytest.mark.parametrize("provider", ["ntfy", "slack", "discord"])
def test_an_agents_words_mention_nobody_and_break_no_header(project, server, provider):
    words = r"@everyone <!channel> <@U1> \r\nInjected: é"
    notifications = {"provider": provider, "target": server.url, "events": ["crash"]}
    project.script(coder=[f"printf '{words}' >&2; exit 1"])
    project.configure(notifications=notifications).run(code=4)

    [(headers, body)] = server.received
    if provider == "ntfy":
        assert [headers[name] for name in ("Title", "Priority", "Tags")] == [
            "togi: crash",
            "5",
            "robot",
        ]
    elif provider == "slack":
        body = json.loads(body)["text"]
        assert body.startswith("*togi: crash*\n")
        assert "<" not in body
    else:
        body = json.loads(body)["content"]
        assert body.startswith("**togi: crash**\n")
    assert "Injected: é" in body
    assert "Injected" not in headers
    assert "@everyone" not in body
    assert "@U1" not in body


@pytest.mark.parametrize(("suffix", "why"), [("", "answered 500"), (" x", "not an http")])
def test_a_failed_delivery_is_logged_without_its_target(project, world, server, suffix, why):
    server.status = 500
    notifications = {
        "provider": "slack",
        "target": server.url + suffix,
        "events": ["cycle_complete"],
    }

    outcome = project.configure(notifications=notifications).togi("run", "-n", 1).expect(0)

    assert why in outcome.stderr
    assert SECRET not in outcome.output
    stored = [path for top in (world.state, project.output) for path in top.rglob("*")]
    assert not [path for path in stored if path.is_file() and SECRET.encode() in path.read_bytes()]


def test_the_end_of_a_fix_is_told_and_that_of_a_check_is_not(world, server):
    settings = f'[notifications]\nprovider = "webhook"\ntarget = "{server.url}"\n'
    world.configure({"config.toml": settings})
    repo = world.repo({"cart.go": CART, "cart_test.go": CART_TEST})
    repo.commit({"notes.md": "Notes\n"})

    repo.report().expect(0)
    verdict = repo.fix("--no-seal").json["verdict"]

    assert [json.loads(body)["title"] for _, body in server.received] == [f"togi fix: {verdict}"]
