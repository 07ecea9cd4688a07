"""A scripted model on loopback, in the dialects that the agents' programs speak."""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SENT, RECEIVED = 100, 20  # the tokens that every answer claims


@dataclass
class Call:
    tool: str
    arguments: dict | str


@dataclass
class Refusal:
    status: int
    message: str


class ModelServer(ThreadingHTTPServer):
    """Request N gets step N: text, a Call, a Refusal or raw bytes. The last step repeats."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.play("Done.")
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def play(self, *steps):
        self.steps, self.requests = steps, []

    def __exit__(self, *details):
        self.shutdown()
        super().__exit__(*details)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        dialect = next((write for route, write in _DIALECTS.items() if route in self.path), None)
        if dialect is None:
            return self.send_error(404)
        steps, requests = self.server.steps, self.server.requests
        step = steps[min(len(requests), len(steps) - 1)]
        requests.append(request)
        if isinstance(step, Refusal):
            error = {"code": step.status, "message": step.message}
            return self._send({"error": step.message if dialect is _ollama else error}, step.status)
        if isinstance(step, bytes):
            return self._send(step)
        return self._send(dialect(step, f"call_{len(requests)}", request))

    def _send(self, answer, status=200):
        streamed = isinstance(answer, list)
        if streamed:
            answer = "".join(map(_event, answer)).encode()
        body = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/event-stream" if streamed else "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def _event(data):
    if isinstance(data, str):
        return f"data: {data}\n\n"
    return (f"event: {data['type']}\n" if "type" in data else "") + f"data: {json.dumps(data)}\n\n"


def _responses(step, call_id, _):
    if isinstance(step, str):
        content = [{"type": "output_text", "text": step}]
        item = {"type": "message", "role": "assistant", "content": content}
    elif isinstance(step.arguments, str):
        item = {"type": "custom_tool_call", "name": step.tool, "input": step.arguments}
    else:
        item = {"type": "function_call", "name": step.tool, "arguments": json.dumps(step.arguments)}
    usage = {"input_tokens": SENT, "output_tokens": RECEIVED, "total_tokens": SENT + RECEIVED}
    return [
        {"type": "response.created", "response": {"id": call_id}},
        {"type": "response.output_item.done", "item": {**item, "call_id": call_id}},
        {"type": "response.completed", "response": {"id": call_id, "usage": usage}},
    ]


def _messages(step, call_id, request):
    if isinstance(step, str):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
    else:
        block = {"type": "tool_use", "id": call_id, "name": step.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    message = {"id": call_id, "role": "assistant", "model": request["model"], "content": []}
    stop = {"stop_reason": "end_turn" if isinstance(step, str) else "tool_use"}
    return [
        {"type": "message_start", "message": {**message, "usage": {"input_tokens": SENT}}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": {"output_tokens": RECEIVED}},
        {"type": "message_stop"},
    ]


def _gemini(step, *_):
    part = {"text": step}
    if isinstance(step, Call):
        part = {"functionCall": {"name": step.tool, "args": step.arguments}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": SENT, "candidatesTokenCount": RECEIVED}
    return [{"candidates": [candidate], "usageMetadata": usage}]


def _completions(step, call_id, request):
    message, finish = {"role": "assistant", "content": step}, "stop"
    if isinstance(step, Call):
        function = {"name": step.tool, "arguments": json.dumps(step.arguments)}
        call = {"index": 0, "id": call_id, "type": "function", "function": function}
        message, finish = {"role": "assistant", "tool_calls": [call]}, "tool_calls"
    usage = {"prompt_tokens": SENT, "completion_tokens": RECEIVED, "total_tokens": SENT + RECEIVED}
    head, end = {"id": call_id, "model": request["model"]}, {"index": 0, "finish_reason": finish}
    if not request.get("stream"):
        return {**head, "choices": [{**end, "message": message}], "usage": usage}
    return [
        {**head, "choices": [{"index": 0, "delta": message}]},
        {**head, "choices": [{**end, "delta": {}}], "usage": usage},
        "[DONE]",
    ]


def _ollama(step, *_):
    message = {"role": "assistant", "content": step}
    if isinstance(step, Call):
        calls = [{"function": {"name": step.tool, "arguments": step.arguments}}]
        message = {"role": "assistant", "content": "", "tool_calls": calls}
    return {"message": message, "done": True, "prompt_eval_count": SENT, "eval_count": RECEIVED}


_DIALECTS = {
    "/v1/responses": _responses,
    "/v1/messages?": _messages,
    ":streamGenerateContent": _gemini,
    "/v1/chat/completions": _completions,
    "/api/chat": _ollama,
}
