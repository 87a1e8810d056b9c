"""Processes that last through a trial: what a task's ENTRYPOINT starts, and what an agent leaves running."""

import shlex
from collections.abc import Sequence

from fedskill.errors import Outage
from fedskill.protocol.tasks import Environment
from fedskill.trial.sandboxes.base import Box

# An engine drops what is printed after the program has ended, so the relay is given time to empty.
_RELAY = """exec 4> >(trap '' PIPE; cat 2>&-; exec cat >/dev/null) 2>/dev/null
"$@" >&4 2>&4 4>&-; code=$?; exec 4>&-
for pause in 0.005 0.02 0.05 0.1 0.3 0.5 1; do kill -0 $! 2>&- && sleep $pause; done; exit $code"""
RELAYED = ("bash", "-c", _RELAY, "bash")
"""Runs a program so that a child of it can go on printing when nobody reads any more."""

_HANDOVER = 5
# Harbor gives an ENTRYPOINT a command that sleeps. Most start their service, and then run that command.
_START = """state=$(mktemp -d); set -m
( {entrypoint} sh -c ': >"$0"/up; exec sleep infinity' "$state"; echo $? >"$state/ended" ) &>"$state/log" &
disown
for _ in {{1..{looks}}}; do [[ -e $state/up || -s $state/ended ]] && break; sleep 0.1; done
tail -c 1000 "$state/log"; [[ -s $state/ended ]] || exit 0; exit "$(<"$state/ended")"
"""


def start(box: Box, entrypoint: Sequence[str], environment: Environment) -> None:
    """A service that does not come up is an outage, since no agent could have passed."""
    if entrypoint:
        output = box.run(_START.format(entrypoint=shlex.join(entrypoint), looks=10 * _HANDOVER), timeout=120)
        if output.exit_code != 0:
            raise Outage(f"the task's ENTRYPOINT failed: {output.text.strip()}")
    if check := environment.healthcheck:
        seconds = environment.healthcheck_timeout
        output = box.run(f"until bash -c {shlex.quote(check)}; do sleep 0.5; done", timeout=seconds)
        if output.exit_code != 0:
            raise Outage(f"the task's healthcheck failed for {seconds:g} s: {output.text[-300:].strip()}")
