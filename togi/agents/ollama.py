"""A local model behind Ollama's HTTP API, given tools that edit the workspace."""

import json
import os
import shutil
import time
import urllib.parse
from dataclasses import dataclass, field
from typing import Any

from togi import process
from togi.agents.contract import AgentError, Reply, Request
from togi.agents.file_tools import FileTools
from togi.agents.trouble import MESSAGE_LIMIT, diagnose
from togi.errors import UsageError
from togi.state.schema import plain, read_json, validate
from togi.verdict import Usage

DEFAULT_MODEL = "qwen3.5:27b"
DEFAULT_PORT = 11434
MAX_TURNS = 60
MIN_CONTEXT = 32_768
REPLY_TOKENS = 8_192
BYTES_PER_TOKEN = 3  # on the low side for code, so that the estimate errs towards more room

SYSTEM = (
    "You are working in a Go repository. Use the tools to see and change its files; paths are "
    "relative to its top folder. Code in your reply changes nothing. When the task is done, "
    "reply without calling a tool."
)


@dataclass(frozen=True)
class _Function:
    name: str
    arguments: dict[str, Any] | None = None


@dataclass(frozen=True)
class _Call:
    function: _Function
    id: str | None = None


@dataclass(frozen=True)
class _Message:
    role: str
    content: str = ""
    thinking: str | None = None
    tool_calls: tuple[_Call, ...] | None = None
    tool_name: str | None = None


@dataclass(frozen=True)
class _Answer:
    message: _Message
    prompt_eval_count: int = 0
    eval_count: int = 0


@dataclass
class _Chat:
    messages: list[_Message]
    usage: Usage = field(default_factory=Usage)

    def reply(self, text: str = "") -> Reply:
        lines = "".join(json.dumps(plain(message)) + "\n" for message in self.messages)
        return Reply(text.strip(), self.usage, lines.encode(), "togi's file tools")


def server_address() -> urllib.parse.SplitResult:
    """OLLAMA_HOST, in the forms that Ollama's own client takes."""
    given = os.environ.get("OLLAMA_HOST", "").strip()
    try:
        address = urllib.parse.urlsplit(given if "://" in given else f"http://{given}")
        usual = {"http": 80, "https": 443}[address.scheme] if "://" in given else DEFAULT_PORT
        host, port = address.hostname or "127.0.0.1", address.port or usual
    except (ValueError, KeyError):
        raise UsageError(f"OLLAMA_HOST={given} is not like host:port or https://host") from None
    netloc = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    return address._replace(netloc=netloc, path=address.path.rstrip("/"))


@dataclass(frozen=True)
class OllamaAgent:
    address: urllib.parse.SplitResult
    model: str | None = None
    name: str = "ollama"

    def obstacle(self) -> None:
        """Always None: only the server knows, and a check sends no request."""

    def state(self) -> str:
        program = shutil.which("ollama")
        found = f"installed at {program}" if program else "`ollama` is not on PATH"
        return f"{found}; uses the server at {self.address.geturl()}"

    def ask(self, request: Request) -> Reply:
        chat = _Chat([_Message("system", SYSTEM), _Message("user", request.brief)])
        try:
            return chat.reply(self._converse(chat, request))
        except AgentError as error:
            raise AgentError(error.trouble, str(error), chat.reply()) from None

    def _converse(self, chat: _Chat, request: Request) -> str:
        deadline = time.monotonic() + request.timeout
        tools = FileTools(request.folder, read_only=request.read_only)
        for _ in range(MAX_TURNS):
            process.stop_if_interrupted()
            answer = self._post(self._question(chat, tools), deadline)
            chat.usage += Usage(
                input_tokens=answer.prompt_eval_count, output_tokens=answer.eval_count
            )
            chat.messages.append(answer.message)
            if not answer.message.tool_calls:
                return answer.message.content
            for call in answer.message.tool_calls:
                said = tools.call(call.function.name, call.function.arguments or {})
                chat.messages.append(_Message("tool", said, tool_name=call.function.name))
        return ""  # a model that never stops has still made edits that can be judged

    def _question(self, chat: _Chat, tools: FileTools) -> dict[str, object]:
        prompt = {"messages": plain(chat.messages), "tools": tools.schemas()}
        # Ollama reloads the model whenever the size changes, so the size grows in big steps.
        context = MIN_CONTEXT
        while context < len(json.dumps(prompt)) / BYTES_PER_TOKEN + REPLY_TOKENS:
            context *= 2
        return {
            **prompt,
            "model": self.model or DEFAULT_MODEL,
            "options": {"num_ctx": context, "num_predict": REPLY_TOKENS},
            "stream": False,
            # Otherwise the start of a prompt that is too long, the brief, is dropped in silence.
            "truncate": False,
            "shift": False,
        }

    def _post(self, question: dict[str, object], deadline: float) -> _Answer:
        status, body = self._exchange(json.dumps(question).encode(), deadline)
        try:
            answer = read_json(body, "its answer")
            if not isinstance(answer, dict) or "error" not in answer:
                return validate(_Answer, answer, "its answer")
            message = str(answer["error"])
        except UsageError as error:
            message = f"HTTP {status} from {self.address.geturl()}: {error}"
        trouble = "missing" if status == 404 else diagnose(message, str(status))
        raise AgentError(trouble, message[:MESSAGE_LIMIT])

    def _exchange(self, body: bytes, deadline: float) -> tuple[int, bytes]:
        import http.client  # with ssl, too slow an import for the runs that use another agent

        secure = self.address.scheme == "https"
        connect = http.client.HTTPSConnection if secure else http.client.HTTPConnection
        connection = connect(self.address.netloc, timeout=max(deadline - time.monotonic(), 1e-6))
        try:
            headers = {"Content-Type": "application/json"}
            connection.request("POST", f"{self.address.path}/api/chat", body, headers)
            response = connection.getresponse()
            return response.status, response.read()
        except TimeoutError:
            raise AgentError("timed-out", "ollama did not answer before the deadline") from None
        except (OSError, http.client.HTTPException) as error:
            raise AgentError(
                "missing" if isinstance(error, ConnectionRefusedError) else "failed",
                f"no answer from {self.address.geturl()} ({error}); "
                "start `ollama serve`, or set OLLAMA_HOST",
            ) from None
        finally:
            connection.close()
