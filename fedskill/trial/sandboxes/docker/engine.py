"""The connection to a Docker engine, and the labels by which this project knows what it made there."""

import os
import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

import docker
from docker.errors import APIError, DockerException
from urllib3.exceptions import HTTPError

from fedskill.errors import Outage

LABEL = "fedskill"
_OWNER = "fedskill.owner"


@contextmanager
def as_outage(action: str) -> Iterator[None]:
    try:
        yield
    except (DockerException, HTTPError, OSError) as error:
        cause = error.explanation if isinstance(error, APIError) else error
        raise Outage(f"Docker could not {action}: {cause}") from error


def connect() -> "closing[docker.APIClient]":
    """To the engine that the `docker` command would use."""
    with as_outage("be reached (start it, or set DOCKER_HOST)"):
        return closing(docker.from_env(timeout=300).api)


def container_labels() -> dict[str, str]:
    return {LABEL: "box", _OWNER: f"{socket.gethostname()}:{os.getpid()}"}


def remove_abandoned(api: docker.APIClient) -> int:
    """Containers that have stopped, or whose run on this host has ended."""
    with as_outage("remove containers"):
        found = api.containers(all=True, filters={"label": _OWNER})
        dead = [c for c in found if c["State"] in ("exited", "dead") or _has_ended(c["Labels"][_OWNER])]
    return sum(remove(api, container["Id"]) for container in dead)


def remove(api: docker.APIClient, container: str) -> bool:
    """The engine may be removing it already."""
    with suppress(DockerException, OSError):
        api.kill(container)
    with suppress(DockerException, OSError):
        api.remove_container(container, v=True, force=True)
        return True
    return False


def _has_ended(owner: str) -> bool:
    host, _, pid = owner.rpartition(":")
    if host == socket.gethostname():
        try:
            os.kill(int(pid), 0)
        except OSError as error:
            return isinstance(error, ProcessLookupError)
    return False
