"""One short conversation, in the shape in which each agent CLI stores it or prints it."""

import json

ASK, THOUGHT, SAID, DONE = "Add up the ledger.", "Look first.", "I will read it.", "The total is there."
RUN, SEEN = {"command": "cat ledger.csv"}, "customer,amount\nIngrid Vasquez,42220"
REMINDER = "<system-reminder>Be brief.</system-reminder>"


def text(words, kind="text"):
    return {"type": kind, "text": words}


def claude(role, *content, kind=None):
    return {"type": kind or role, "sessionId": "1", "message": {"role": role, "content": list(content)}}


def qwen(kind, role, *parts):
    return {"type": kind, "sessionId": "1", "message": {"role": role, "parts": list(parts)}}


def codex(kind, **fields):
    return {"type": "response_item", "payload": {"type": kind, **fields}}


def item(kind, **fields):
    return {"type": "item.completed", "item": {"id": "1", "type": kind, **fields}}


def kimi(kind, **fields):
    return {"type": "context.append_loop_event", "event": {"type": kind, **fields}}


LOGS = {
    "projects/a/claude.jsonl": [
        {"type": "queue-operation", "content": ASK},
        {"type": "user", "message": {"role": "user", "content": ASK}},
        claude("user", text(ASK), kind="api-request-blob"),
        claude("user", text(REMINDER)),
        claude("assistant", {"type": "thinking", "thinking": THOUGHT}),
        claude("assistant", text(SAID)),
        claude("assistant", {"type": "tool_use", "id": "1", "name": "Bash", "input": RUN}),
        claude("user", {"type": "tool_result", "tool_use_id": "1", "content": [text(SEEN)]}),
        claude("assistant", text(DONE)),
    ],
    "projects/a/chats/qwen.jsonl": [
        qwen("user", "user", {"text": ASK}),
        qwen("assistant", "model", {"text": THOUGHT, "thought": True}, {"text": SAID}),
        qwen("assistant", "model", {"functionCall": {"id": "1", "name": "Bash", "args": RUN}}),
        qwen("tool_result", "user", {"functionResponse": {"id": "1", "response": {"output": SEEN}}}),
        qwen("assistant", "model", {"text": DONE}),
    ],
    "sessions/2026/rollout-1.jsonl": [
        codex("message", role="user", content=[text("<environment_context>/a", "input_text")]),
        codex("message", role="user", content=[text(ASK, "input_text")]),
        {"type": "event_msg", "payload": {"type": "user_message", "message": ASK}},
        codex("reasoning", summary=[text(THOUGHT, "summary_text")], encrypted_content="gAAA"),
        codex("message", role="assistant", content=[text(SAID, "output_text")]),
        codex("function_call", call_id="1", name="Bash", arguments=json.dumps(RUN)),
        codex("function_call_output", call_id="1", output=SEEN),
        codex("message", role="assistant", content=[text(DONE, "output_text")]),
    ],
    "sessions/a/agents/main/wire.jsonl": [
        {
            "type": "context.append_message",
            "message": {"role": "user", "content": [text(ASK)], "toolCalls": []},
        },
        kimi("content.part", part={"type": "think", "think": THOUGHT}),
        kimi("content.part", part=text(SAID)),
        kimi("tool.call", toolCallId="1", name="Bash", args=RUN),
        kimi("tool.result", toolCallId="1", result={"output": SEEN}),
        kimi("content.part", part=text(DONE)),
    ],
    "printed/codex.txt": [
        item("reasoning", text=THOUGHT),
        item("agent_message", text=SAID),
        item("command_execution", command=RUN["command"], aggregated_output=SEEN),
        item("agent_message", text=DONE),
    ],
    "printed/kimi-code.txt": [
        {"role": "meta", "content": "To resume, run kimi -r."},
        {
            "role": "assistant",
            "content": SAID,
            "tool_calls": [{"id": "1", "function": {"name": "Bash", "arguments": json.dumps(RUN)}}],
        },
        {"role": "tool", "tool_call_id": "1", "content": SEEN},
        {"role": "assistant", "content": DONE},
    ],
}


def write(folder, name="projects/a/claude.jsonl"):
    """With a mark, Windows line ends, a warning, and a last line that is not finished."""
    lines = [*map(json.dumps, LOGS[name]), "Warning: no colours", "[1]", '{"type": "user", "mess']
    (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\r\n".join(lines), encoding="utf-8-sig")
    return path
