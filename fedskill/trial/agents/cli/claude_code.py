"""Anthropic's Claude Code."""

from fedskill.config.rosters import ModelSpec
from fedskill.trial.agents.cli.base import GATEWAY, HOME, NO_KEY, PATIENCE_MS, Cli, Launch
from fedskill.trial.gateway.wires.base import Json
from fedskill.trial.gateway.wires.messages import Messages


class ClaudeCode(Cli):
    program, package, version = "claude", "@anthropic-ai/claude-code", "2.1.358"
    wire = Messages()
    smallest_context = 32_000

    def launch(self, instruction: str, spec: ModelSpec) -> Launch:
        return Launch(
            arguments=[
                *("--print", f"--model={spec.provider_model}", "--output-format=stream-json", "--verbose"),
                # It refuses to skip permissions as root, which most task images are.
                *("--permission-mode=acceptEdits", "--allowedTools=Bash,Read,Write,Edit,Glob,Grep,Skill"),
                "--disallowedTools=WebSearch",
            ],
            stdin=instruction,
            env={
                "CLAUDE_CONFIG_DIR": HOME,
                "ANTHROPIC_BASE_URL": GATEWAY,
                "ANTHROPIC_API_KEY": NO_KEY,
                "CLAUDE_CODE_MAX_CONTEXT_TOKENS": str(spec.context_tokens),
                "CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(spec.reply_tokens),
                # Or its bundled skills fill the list, and the library's are shown without descriptions.
                "SLASH_COMMAND_TOOL_CHAR_BUDGET": "200000",
                "API_TIMEOUT_MS": str(PATIENCE_MS),
                "CLAUDE_STREAM_IDLE_TIMEOUT_MS": str(PATIENCE_MS),
                "CLAUDE_ENABLE_STREAM_WATCHDOG": "0",
                "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
                "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
                "DISABLE_TELEMETRY": "1",
                "DISABLE_AUTOUPDATER": "1",
            },
        )

    def outcome(self, record: Json) -> bool | None:
        return not record.get("is_error") if record.get("type") == "result" else None
