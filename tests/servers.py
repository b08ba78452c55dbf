"""Scripted servers on loopback: one that speaks OpenAI's API, and one that stands in for OARE."""

import json
import sys
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-invented-0123456789"


@dataclass
class Raw:
    """A whole HTTP response."""

    status: int = 200
    body: object = ""
    headers: dict = field(default_factory=dict)


class _Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def do_GET(self):
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        raw = self.server.respond(self.command, self.path, self.headers, content)
        body = (raw.body if isinstance(raw.body, str) else json.dumps(raw.body)).encode()
        with suppress(ConnectionError):
            self.send_response(raw.status)
            for name, value in {"Content-Type": "application/json", "Content-Length": len(body), **raw.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    do_POST = do_DELETE = do_GET

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, *arguments):

        if not isinstance(sys.exception(), ConnectionError):  # Tests kill their clients.
            super().handle_error(*arguments)


@contextmanager
def serving(respond):
    """The address of a server that answers with `respond(method, path, headers, content)`."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.respond = respond
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def completion(content, finish_reason="stop", tokens=100, **message):
    content = content if isinstance(content, str | None) else json.dumps(content)
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish_reason}
    return Raw(200, {"choices": [choice], "usage": {"total_tokens": tokens}})


class Call:
    """A request for a chat completion."""

    def __init__(self, body):
        self.body, self.messages = body, body["messages"]
        content = next(each["content"] for each in self.messages if each["role"] == "user")
        parts = [{"text": content}] if isinstance(content, str) else content
        self.images = [each["image_url"]["url"] for each in parts if "image_url" in each]
        self.has_facts = self.messages[0]["role"] == "system"
        self.prompt = self.messages[0]["content"] if self.has_facts else parts[-1]["text"]
        self.facts = json.loads(parts[-1]["text"]) if self.has_facts else {}
        is_retry = any(each["role"] == "assistant" for each in self.messages)
        self.fault = json.loads(self.messages[-1]["content"].rpartition("\n")[2])["fault"] if is_retry else ""


class ScriptedLLM:
    """`script(call)` gives a `Raw`, or the content of a good reply. Batches stay open while `batch_status` says so."""

    def __init__(self, script=None):
        self.script, self.calls, self.keys = script, [], set()
        self.has_batches, self.batch_status, self.files, self.batches = True, "completed", {}, []
        self.polled = threading.Event()

    def __call__(self, method, path, headers, content):
        self.keys.add(headers["Authorization"])
        _, _, kind, *rest = path.split("/")
        if kind == "chat":
            return self._complete(json.loads(content))
        if not self.has_batches:
            return Raw(404, {"error": {"message": "File Not Found"}})
        if (method, kind) == ("POST", "files"):
            rows = [json.loads(line) for line in content.splitlines() if line.startswith(b'{"custom_id"')]
            self.files[name := f"in-{len(self.batches)}"] = rows
            return Raw(200, {"id": name})
        if (method, kind) == ("POST", "batches"):
            self.batches.append(given := json.loads(content)["input_file_id"])
            self.files[f"out-{given}"] = "\n".join(map(self._result, reversed(self.files[given])))
            return Raw(200, {"id": given, "status": "validating"})
        if kind == "batches":
            self.polled.set()
            files = {"input_file_id": rest[0], "output_file_id": f"out-{rest[0]}"}
            return Raw(200, {"id": rest[0], "status": self.batch_status, **files})
        return Raw(200, self.files[rest[0]] if method == "GET" else {"deleted": bool(self.files.pop(rest[0]))})

    def _complete(self, body):
        self.calls.append(call := Call(body))
        reply = self.script(call)
        return reply if isinstance(reply, Raw) else completion(reply)

    def _result(self, row):
        raw = self._complete(row["body"])
        return json.dumps({"custom_id": row["custom_id"], "response": {"status_code": raw.status, "body": raw.body}})
