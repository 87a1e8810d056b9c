"""Moonshot's Kimi Code, the successor of the archived `kimi-cli`."""

from fedskill.config.rosters import ModelSpec
from fedskill.trial.agents.cli.base import GATEWAY, HOME, NO_KEY, Cli, Launch
from fedskill.trial.gateway.wires.base import Json
from fedskill.trial.gateway.wires.chat import Chat


class KimiCode(Cli):
    program, package, version = "kimi", "@moonshot-ai/kimi-code", "2.1.0"
    wire = Chat()
    smallest_context = 28_000

    def launch(self, instruction: str, spec: ModelSpec) -> Launch:
        # It summarises once only this much is free. Its own 50,000 leaves a small context no room to work.
        reserve = min(50_000, max(1000, (spec.context_tokens - self.smallest_context) // 2))
        return Launch(
            arguments=[f"--prompt={instruction}", "--output-format=stream-json"],
            files={"config.toml": f"[loop_control]\nreserved_context_size = {reserve}\n"},
            env={
                "KIMI_CODE_HOME": HOME,
                "KIMI_MODEL_BASE_URL": GATEWAY,
                "KIMI_MODEL_API_KEY": NO_KEY,
                "KIMI_MODEL_NAME": spec.provider_model,
                "KIMI_MODEL_PROVIDER_TYPE": "openai",
                "KIMI_MODEL_MAX_CONTEXT_SIZE": str(spec.context_tokens),
                "KIMI_MODEL_MAX_COMPLETION_TOKENS": str(spec.reply_tokens),
                "KIMI_DISABLE_TELEMETRY": "1",
                "KIMI_CODE_NO_AUTO_UPDATE": "1",
                "KIMI_CODE_MODEL_CATALOG_REFRESH_ON_START": "0",
            },
        )

    def outcome(self, record: Json) -> bool | None:
        """It prints no record of a failure, and only exits with an error."""
        return True if record.get("type") == "session.resume_hint" else None
