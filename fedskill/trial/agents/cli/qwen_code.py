"""Alibaba's Qwen Code."""

import json

from fedskill.config.rosters import ModelSpec
from fedskill.trial.agents.cli.base import GATEWAY, HOME, NO_KEY, PATIENCE_MS, Cli, Launch
from fedskill.trial.gateway.wires.base import Json
from fedskill.trial.gateway.wires.chat import Chat


class QwenCode(Cli):
    program, package, version = "qwen", "@qwen-code/qwen-code", "0.24.4"
    wire = Chat()
    smallest_context = 56_000
    listing = r"<name>\s*(\S+)\s*</name>"

    def launch(self, instruction: str, spec: ModelSpec) -> Launch:
        settings = {
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "general": {"enableAutoUpdate": False},
            # It would pay for memories and skills of its own, which end with the sandbox.
            "memory": dict.fromkeys(
                ("enableManagedAutoMemory", "enableManagedAutoDream", "enableAutoSkill"), False
            ),
            "model": {"generationConfig": {"contextWindowSize": spec.context_tokens}},
        }
        return Launch(
            arguments=["--auth-type=openai", "--yolo", "--output-format=stream-json"],
            stdin=instruction,
            files={"settings.json": json.dumps(settings)},
            env={
                "QWEN_HOME": HOME,
                "OPENAI_BASE_URL": GATEWAY,
                "OPENAI_API_KEY": NO_KEY,
                "OPENAI_MODEL": spec.provider_model,
                "QWEN_CODE_MAX_OUTPUT_TOKENS": str(spec.reply_tokens),
                "QWEN_CODE_API_TIMEOUT_MS": str(PATIENCE_MS),
                "QWEN_STREAM_IDLE_TIMEOUT_MS": "0",
                "QWEN_STREAM_MAX_LIFETIME_MS": "0",
                "QWEN_CODE_NO_RELAUNCH": "1",
            },
        )

    def outcome(self, record: Json) -> bool | None:
        return not record.get("is_error") if record.get("type") == "result" else None
