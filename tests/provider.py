"""A model provider on loopback. It speaks OpenAI's protocol, and can be told to fail."""

import json
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from fedskill import config
from fedskill.config.rosters import Roster
from fedskill.llm import Models
from fedskill.records.budget import Budget
from fedskill.records.store import CellStore, RunStore
from fedskill.simulated import respond


@dataclass
class Raw:
    """An HTTP answer. With `cut`, the connection closes half-way through the body.

    For `drip` seconds, only line breaks are sent, as a provider keeps a queued call alive.
    """

    status: int = 200
    body: object = ""
    headers: dict = field(default_factory=dict)
    cut: bool = False
    hang: float = 0
    drip: float = 0


def says(content="", finish="stop", tokens=10, **message):
    text = content if isinstance(content, str) else json.dumps(content)
    return {
        "choices": [
            {
                "index": 0,
                "message": {"role": "assistant", "content": text, **message},
                "finish_reason": finish,
            }
        ],
        "usage": {"prompt_tokens": 100, "completion_tokens": tokens, "total_tokens": 100 + tokens},
    }


def simulate(request):
    return respond(request["model"], request["messages"], request.get("tools"), request["seed"])


def in_turn(*answers):
    """The last answer repeats."""
    waiting = list(answers)
    return lambda request: waiting.pop(0) if len(waiting) > 1 else waiting[0]


class Provider(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer, self.requests, self.keys = answer, [], set()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def roster(self, **spec):
        """The simulated roster, served from here as if it were real."""
        fields = config.roster("simulated").model_dump(exclude_defaults=True)
        for model in fields["models"].values():
            model |= {
                "model": model["model"].replace("simulated/", "openai/"),
                "api_base": self.url,
                "backoff": 0,
                **spec,
            }
        return Roster.model_validate(fields | {"name": "loopback"})

    def roster_file(self, folder, **spec):
        path = folder / "loopback.yaml"
        path.write_text(self.roster(**spec).model_dump_json(exclude_defaults=True))
        return path

    def model(self, folder, cap=None, **spec):
        models = Models.of(self.roster(**spec), Budget(RunStore(folder), cap), CellStore(folder / "cell"))
        return models.open("sim-lister", "agent", "tester", 7)


@contextmanager
def provider(answer=simulate):
    with Provider(answer) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.keys.add(self.headers["Authorization"])
        answer = self.server.answer(request)
        if not isinstance(answer, Raw):
            answer = Raw(
                body={"id": "1", "object": "chat.completion", "model": request.get("model"), **answer}
            )
        body = (answer.body if isinstance(answer.body, str) else json.dumps(answer.body)).encode()
        breaks = int(answer.drip / 0.05)
        time.sleep(answer.hang)
        with suppress(ConnectionError):
            self.send_response(answer.status)
            for name, value in {
                "Content-Type": "application/json",
                "Content-Length": breaks + len(body),
                **answer.headers,
            }.items():
                self.send_header(name, str(value))
            self.end_headers()
            for _ in range(breaks):
                self.wfile.write(b"\n")
                time.sleep(0.05)
            self.wfile.write(body[: len(body) // 2] if answer.cut else body)

    def log_message(self, *_):
        pass
