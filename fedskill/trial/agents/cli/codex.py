"""OpenAI's Codex."""

from fedskill.config.rosters import ModelSpec
from fedskill.trial.agents.cli.base import GATEWAY, HOME, PATIENCE_MS, Cli, Launch
from fedskill.trial.gateway.wires.base import Json
from fedskill.trial.gateway.wires.responses import Responses


class Codex(Cli):
    program, package, version = "codex", "@openai/codex", "0.177.3"
    wire = Responses()

    def launch(self, instruction: str, spec: ModelSpec) -> Launch:
        config = f"""
            model_provider = "gateway"
            model_context_window = {spec.context_tokens}
            approval_policy = "never"
            sandbox_mode = "danger-full-access"  # Its own sandbox cannot start inside ours.
            allow_login_shell = false  # A login shell would lose the task's PATH.
            web_search = "disabled"
            check_for_update_on_startup = false
            analytics.enabled = false
            feedback.enabled = false
            features.plugins = false
            features.omit_skill_descriptions = false

            [model_providers.gateway]
            name = "gateway"
            base_url = "{GATEWAY}"
            wire_api = "responses"
            stream_idle_timeout_ms = {PATIENCE_MS}
        """
        return Launch(
            arguments=["exec", "--json", "--skip-git-repo-check", f"--model={spec.provider_model}", "-"],
            stdin=instruction,
            files={"config.toml": config},
            env={"CODEX_HOME": HOME},
        )

    def outcome(self, record: Json) -> bool | None:
        return {"turn.completed": True, "turn.failed": False}.get(record.get("type", ""))
