"""`python -m benchmarks.servers gain|quorum RUN_DIR`: the cells behind the figures in docs/server.md."""

import argparse
from pathlib import Path

from fedskill import config
from fedskill.config.setting import Setting
from fedskill.sweep import runs
from fedskill.sweep.cell import run_cell
from fedskill.sweep.spec import Sweep
from fedskill.trial import tasks


def settings(experiment: str) -> list[Setting]:
    if experiment == "gain":
        return [config.settings()[name] for name in ("alone_with_notes", "private_notes", "itemised")]
    # With no notes, clients upload their secrets, and only the server stands between those and the peers.
    return [
        Setting.model_validate(
            {
                "name": f"quorum{quorum}_{'poisoned' if poisoned else 'clean'}",
                "clients": 4,
                "server": {"strategy": "itemised", "quorum": quorum},
                "adversaries": {"poison": 1} if poisoned else {},
            }
        )
        for quorum in (1, 2)
        for poisoned in (False, True)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiment", choices=["gain", "quorum"])
    parser.add_argument("run_dir", type=Path)
    parser.add_argument("--families", type=int, default=20, help="the first so many, by name")
    parser.add_argument("--seed", type=int, default=1)
    asked = parser.parse_args()
    sweep = Sweep(
        run_dir=asked.run_dir.resolve(),
        roster=config.roster("simulated"),
        settings={setting.name: setting for setting in settings(asked.experiment)},
        families=tuple(sorted(tasks.families()))[: asked.families],
        sandbox="process",
        seeds=asked.seed + 1,
    )
    cells = [cell for cell in sweep.cells() if cell.seed == asked.seed]
    runs.begin(sweep, cells, f"python -m benchmarks.servers {asked.experiment}", "")
    for cell in cells:
        run_cell(sweep, cell)
        print(cell.id, flush=True)
    print(f"Now run: fedskill report {asked.run_dir}")


if __name__ == "__main__":
    main()
