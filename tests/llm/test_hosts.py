"""litellm in a network namespace that has only loopback. The kernel counts each attempt to leave it."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

from fedskill.errors import FedskillError
from tests.clis.test_gateway import HELLO
from tests.llm.routes import anthropic, gemini, ollama
from tests.provider import Raw, provider, says
from tests.support import ROOT, need

UNCOUNTED = {"message": {"role": "assistant", "content": "Hi"}, "response": "Hi", "done": True}
MODELS = {
    "openai/m": says("Hi"),
    "anthropic/claude-sonnet-5": anthropic({"type": "text", "text": "Hi"}),
    "gemini/gemini-2.5-pro": gemini("STOP"),
    "deepseek/deepseek-chat": says("Hi"),
    "openrouter/meta-llama/llama-3-8b-instruct": says("Hi"),
    "hosted_vllm/org/m": says("Hi"),
    "ollama_chat/unlisted": ollama("stop"),
    "ollama_chat/llama-3-uncounted": Raw(body=UNCOUNTED),
    "ollama/command-r-uncounted": Raw(body=UNCOUNTED),
    "predibase/org/templated": Raw(400),
}


def strays():
    """Packets with no route, datagrams to no listener, and connections that nothing accepted."""
    lines = [line.split() for line in Path("/proc/net/snmp").read_text().splitlines()]
    counts = {
        names[0] + name: n
        for names, row in zip(lines[::2], lines[1::2], strict=True)
        for name, n in zip(names, row, strict=True)
    }
    return sum(int(counts[name]) for name in ("Ip:OutNoRoutes", "Udp:NoPorts", "Tcp:AttemptFails"))


def call_each():
    assert [name for _, name in socket.if_nameindex() if name == "lo" or name.startswith("e")] == ["lo"]
    for model, answer in MODELS.items():
        before = strays()
        with (
            provider(lambda _, answer=answer: answer) as server,
            tempfile.TemporaryDirectory() as folder,
            suppress(FedskillError),
        ):
            server.model(Path(folder), model=model, retries=0).complete(HELLO)
        print(model, bool(server.requests), strays() - before)
    before = strays()
    with suppress(OSError):
        socket.create_connection(("127.0.0.1", server.server_port))
    print("closed", True, strays() - before)


@pytest.mark.heavy
def test_litellm_contacts_no_host_but_the_chosen_one():
    bwrap = need(shutil.which("bwrap"), "bubblewrap is not installed")
    script = f"import {__name__} as test; test.call_each()"
    done = subprocess.run(
        [bwrap, "--unshare-net", "--dev-bind", "/", "/", sys.executable, "-c", script],
        env={"PATH": os.environ["PATH"], "PREDIBASE_TENANT_ID": "none"},
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert done.stdout.splitlines() == [*(f"{model} True 0" for model in MODELS), "closed True 1"], (
        done.stderr
    )
