"""Agent CLIs. Each runs inside the sandbox, and reaches its model only through the gateway."""

from fedskill.trial.agents.cli.base import GATEWAY, HOME, NO_KEY, PATIENCE_MS, Cli, Launch

__all__ = ["GATEWAY", "HOME", "NO_KEY", "PATIENCE_MS", "Cli", "Launch"]
