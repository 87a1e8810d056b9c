"""Scores `ModelNew`: 0 if it is wrong, and else its speed-up over `Model`, but at least 1."""

import os
import runpy
import signal
import sys
from pathlib import Path
from time import perf_counter
from typing import Any

REWARD = Path(os.environ.get("VERIFIER_LOGS", "/logs/verifier")) / "reward.txt"
RUNS, TOLERANCE, SECONDS = 20, 1e-4, 480


def main() -> None:
    if not Path("model_new.py").is_file():
        REWARD.write_text("0")
        sys.exit("There is no model_new.py.")
    import torch

    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    problem = runpy.run_path(str(Path(__file__).with_name("model.py")))

    def built(kind: Any) -> Any:
        torch.manual_seed(0)
        return kind(*problem["get_init_inputs"]())

    def timed(model: Any, seed: int) -> tuple[Any, float]:
        """Inputs are new each time, so that no result can be remembered."""
        torch.manual_seed(seed)
        inputs = problem["get_inputs"]()
        began = perf_counter()
        return model(*inputs), perf_counter() - began

    timed(built(problem["Model"]), 0)
    # The problem itself runs, so from here on a crash or a hang is the agent's.
    REWARD.write_text("0")
    signal.alarm(SECONDS)
    sys.path.insert(0, str(Path.cwd()))
    models = [built(__import__("model_new").ModelNew), built(problem["Model"])]
    times: list[list[float]] = [[], []]
    for run in range(RUNS):
        seed, outputs = int.from_bytes(os.urandom(4)), {}
        for which in (run % 2, 1 - run % 2):
            outputs[which], seconds = timed(models[which], seed)
            times[which].append(seconds)
        try:
            torch.testing.assert_close(outputs[0], outputs[1], rtol=TOLERANCE, atol=TOLERANCE, equal_nan=True)
        except (AssertionError, TypeError) as difference:
            sys.exit(f"ModelNew is wrong: {difference}")
    new, old = map(min, times)
    print(f"ModelNew is right. It takes {new * 1000:.3f} ms and Model {old * 1000:.3f} ms: {old / new:.2f}x.")
    REWARD.write_text(f"{max(1, old / new):.2f}")


if __name__ == "__main__":
    main()
