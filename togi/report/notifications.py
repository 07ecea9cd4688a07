"""Telling ntfy, Slack, Discord or a webhook what a run did."""

import base64
import html
import http.client
import json
import threading
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Iterator
from typing import Literal, NamedTuple

from togi.events import Event, Listener
from togi.report.terminal import safe, say
from togi.state.settings import NotificationSettings

_ENDINGS = ("fix", "build", "challenge")
_TIMEOUT = 10
_BREAKTHROUGH = 9
_STATUS_EVERY = 5
_TITLE_LENGTH, _BODY_LENGTH = 200, 800
_NTFY_PRIORITIES = {"high": "5", "default": "3", "low": "2"}


class Notice(NamedTuple):
    title: str
    body: str
    priority: Literal["low", "default", "high"]


def notifier(settings: NotificationSettings) -> Listener:
    def notify(event: Event) -> None:
        notices = [notice for name, notice in _of_cycle(event) if name in settings.events]
        for notice in (*notices, *_of_ending(event)):
            if why := _deliver(settings, notice):
                say(f"togi: the {settings.provider} notification failed: {why}", "yellow", err=True)

    return notify


def _of_cycle(event: Event) -> Iterator[tuple[str, Notice]]:
    data = event.data
    if event.type == "review:complete" and not data["retry"]:
        body = f"Cycle {data['cycle']}: {data['task']} scored {data['score']:g}/10"
        if data["score"] >= _BREAKTHROUGH and data["verdict"] == "PASS":
            yield "breakthrough", Notice("togi: breakthrough", body, "high")
        elif data["verdict"] != "PASS":
            yield "failure", Notice("togi: failure", f"{body}, and was refused", "default")
    elif event.type == "cycle:complete":
        if data["status"] == "crash":
            body = f"Cycle {data['cycle']}: {data['task']}: {data['description']}"
            yield "crash", Notice("togi: crash", body, "high")
        body = (
            f"Cycle {data['cycle']}: {data['status']}, {data['task']}, {data['score']:g}/10. "
            f"{data['cycles']} cycles so far, {data['success_rate']:.0%} kept"
        )
        yield "cycle_complete", Notice("togi: cycle complete", body, "low")
        if data["cycle"] % _STATUS_EVERY == 0:
            yield "status", Notice("togi: status", body, "low")


def _of_ending(event: Event) -> Iterator[Notice]:
    if event.type == "run:finish" and (kind := event.data["kind"]) in _ENDINGS:
        verdict, reason = event.data["verdict"], event.data["reason"]
        body = f"The {kind} run ended as {verdict}{f': {reason}' if reason else ''}"
        broken = verdict in ("errored", "error")
        yield Notice(f"togi {kind}: {verdict}", body, "high" if broken else "default")


def _deliver(settings: NotificationSettings, notice: Notice) -> str | None:
    """Send the notice, and return the error if any. It omits the target, which is a secret."""
    outcome: list[str | None] = []

    def post() -> None:
        try:
            _opener().open(_request(settings, notice), timeout=_TIMEOUT).close()
            outcome.append(None)
        except urllib.error.HTTPError as error:
            outcome.append(f"the server answered {error.code}")
        except (ValueError, http.client.InvalidURL):
            outcome.append("the target is not an http or https URL")
        except (OSError, http.client.HTTPException) as error:
            cause = getattr(error, "reason", error)
            outcome.append(f"it could not be sent ({type(cause).__name__})")

    # A socket's timeout is for each read, so a server that trickles could hold up the run.
    sender = threading.Thread(target=post, daemon=True)
    sender.start()
    sender.join(_TIMEOUT)
    return outcome[0] if outcome else f"no answer in {_TIMEOUT}s"


def _request(settings: NotificationSettings, notice: Notice) -> urllib.request.Request:
    url = settings.target
    # A zero-width space ends any mention, also at a webhook that passes text on to a chat.
    title = safe(notice.title)[:_TITLE_LENGTH].replace("@", "@\u200b")
    body = safe(notice.body)[:_BODY_LENGTH].replace("@", "@\u200b")
    if settings.provider == "ntfy" and url and "://" not in url:
        url = f"https://ntfy.sh/{urllib.parse.quote(url, safe='')}"
    if urllib.parse.urlsplit(url).scheme not in ("http", "https"):
        raise ValueError
    if settings.provider == "ntfy":
        headers = {"Title": title, "Priority": _NTFY_PRIORITIES[notice.priority], "Tags": "robot"}
        return _post(url, body.encode(), {**headers, "Content-Type": "text/plain; charset=utf-8"})
    payload = {
        "slack": {"text": html.escape(f"*{title}*\n{body}", quote=False)},
        "discord": {"content": f"**{title}**\n{body}", "allowed_mentions": {"parse": []}},
        "webhook": {"title": title, "body": body, "priority": notice.priority},
    }[settings.provider]
    return _post(url, json.dumps(payload).encode(), {"Content-Type": "application/json"})


def _post(url: str, data: bytes, headers: dict[str, str]) -> urllib.request.Request:
    parts = urllib.parse.urlsplit(url)
    login, _, host = parts.netloc.rpartition("@")
    if login:
        secret = base64.b64encode(urllib.parse.unquote_to_bytes(login)).decode()
        headers["Authorization"] = f"Basic {secret}"
    # Discord refuses urllib's own name.
    headers["User-Agent"] = "togi"
    return urllib.request.Request(parts._replace(netloc=host).geturl(), data, headers)


def _opener() -> urllib.request.OpenerDirector:
    return urllib.request.build_opener(_NoRedirects)


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """urllib would follow one with a GET, and so drop the notice in silence."""

    def redirect_request(self, *_: object) -> None:
        return None
