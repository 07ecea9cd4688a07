"""One request to an agent, made from inside a sealed world as the workflows make it."""

import json
import sys
from pathlib import Path
from types import SimpleNamespace

from togi.agents.contract import AgentError, Request
from togi.agents.registry import load_agent
from togi.state.schema import plain


def ask(repo, name, *, model=None, command=None, sandbox=True, **request):
    """The reply's `text` and `usage`, and the `trouble` and `message` of an AgentError."""
    agent = {"name": name, "model": model, "command": command, "sandbox": sandbox}
    order = json.dumps([agent, {"brief": "Fix it.", "timeout": 120, **request}])
    scratch = repo.world.root / "scratch"
    return SimpleNamespace(
        **repo.run(sys.executable, "-P", __file__, scratch, stdin=order).expect(0).json
    )


def _main():
    agent, request = json.load(sys.stdin)
    request = Request(folder=Path.cwd(), scratch=Path(sys.argv[1]), **request)
    try:
        reply, trouble, message = load_agent(**agent).ask(request), None, None
    except AgentError as error:
        reply, trouble, message = error.reply, error.trouble, str(error)
    said = {"text": reply.text, "transcript": reply.transcript.decode(errors="replace")}
    print(json.dumps({**said, "usage": plain(reply.usage), "trouble": trouble, "message": message}))


if __name__ == "__main__":
    _main()
