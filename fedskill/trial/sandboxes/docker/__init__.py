"""A container for each trial, made from the task's own image."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import Any

import docker

from fedskill.errors import Outage
from fedskill.protocol.tasks import Environment
from fedskill.trial.sandboxes import services
from fedskill.trial.sandboxes.base import LOG_FOLDERS, STEADY_ENV, VERIFIER_LOGS, WORKDIR, Limits, Mount
from fedskill.trial.sandboxes.context import staged
from fedskill.trial.sandboxes.docker import engine, keeper
from fedskill.trial.sandboxes.docker.box import Container
from fedskill.trial.sandboxes.docker.images import image_for
from fedskill.trial.sandboxes.docker.stream import Stream

_CPU_PERIOD = 100_000


class Docker:
    def __init__(self, limits: Limits | None = None) -> None:
        # Outside tasks install their tools as they run.
        self.limits = limits or Limits(disk_mb=10_240)

    def problem(self) -> str | None:
        try:
            with engine.connect():
                return None
        except Outage as error:
            return str(error)

    @contextmanager
    def open(self, environment: Environment, mounts: Sequence[Mount] = ()) -> Iterator[Container]:
        with ExitStack() as stack:
            with engine.as_outage("start a container"):
                box = self._start(stack, stack.enter_context(engine.connect()), environment, mounts)
            yield box

    def _start(
        self, stack: ExitStack, api: docker.APIClient, environment: Environment, mounts: Sequence[Mount]
    ) -> Container:
        image = image_for(api, environment)
        config = api.inspect_image(image)["Config"] or {}
        workdir = environment.workdir or (
            WORKDIR if environment.workspace else config.get("WorkingDir") or "/"
        )
        given = dict(entry.partition("=")[::2] for entry in config.get("Env") or ())
        container = api.create_container(
            image,
            entrypoint=["bash", "-c"],
            command=[keeper.PROGRAM],
            user="0",
            stdin_open=True,
            hostname="sandbox",
            working_dir="/",
            environment={**STEADY_ENV, **given, "VERIFIER_LOGS": VERIFIER_LOGS, **environment.env},
            labels=engine.container_labels(),
            healthcheck={"test": ["NONE"]},
            host_config=api.create_host_config(**self._confinement(environment, mounts)),
            # The user's ~/.docker/config.json may hold a proxy's password.
            use_config_proxy=False,
        )["Id"]
        stack.callback(engine.remove, api, container)
        attached = api.attach_socket(container, dict.fromkeys(["stdin", "stdout", "stderr", "stream"], 1))
        orders = keeper.Keeper(stack.enter_context(closing(Stream(attached))))
        api.start(container)
        orders.prepare(workdir, *LOG_FOLDERS, *([workdir] if environment.workspace else []))
        box = Container(api, container, orders, workdir, config.get("User") or "0", self.limits)
        box.lasting = not environment.workspace
        if environment.workspace:
            box.add(environment.workspace, workdir)
        elif environment.files:
            with staged(environment.files) as files:
                box.add(files, workdir)
        if box.lasting:
            services.start(box, config.get("Entrypoint") or (), environment)
        return box

    def _confinement(self, environment: Environment, mounts: Sequence[Mount]) -> dict[str, Any]:
        memory = f"{environment.memory_mb or self.limits.memory_mb}m"
        quota = environment.cpus and {
            "cpu_period": _CPU_PERIOD,
            "cpu_quota": int(environment.cpus * _CPU_PERIOD),
        }
        return {
            "auto_remove": True,
            "init": False,
            "log_config": {"type": "none"},  # The keeper prints private files.
            "network_mode": "bridge" if environment.network else "none",
            "mem_limit": memory,
            "memswap_limit": memory,
            "pids_limit": 2 * self.limits.processes,  # It counts threads.
            "cap_drop": ["MKNOD", "NET_RAW"],
            "mounts": [
                docker.types.Mount(m.target, str(m.source.resolve(strict=True)), "bind", read_only=True)
                for m in mounts
            ],
            **(quota or {}),
        }
