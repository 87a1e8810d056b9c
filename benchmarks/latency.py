"""Makes each simulated call take a fixed time. `-p benchmarks.latency` does so in a sweep's workers."""

import os
import time
from contextlib import AbstractContextManager
from typing import Any
from unittest.mock import patch

import pytest

from fedskill import simulated

VARIABLE = "FEDSKILL_LATENCY"


def fixed(seconds: float) -> AbstractContextManager[object]:
    respond = simulated.respond

    def slowly(*request: Any) -> dict[str, Any]:
        due, reply = time.monotonic() + seconds, respond(*request)
        time.sleep(max(0, due - time.monotonic()))
        return reply

    return patch.object(simulated, "respond", slowly)


def pytest_configure(config: pytest.Config) -> None:
    fixed(float(os.environ[VARIABLE])).__enter__()
