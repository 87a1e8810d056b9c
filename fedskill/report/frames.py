"""A run's tables as pandas DataFrames."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

import pandas as pd

from fedskill.report import documents, pools, verdict
from fedskill.report.analysis import analyse
from fedskill.report.compare import asked_of


@dataclass(frozen=True, eq=False)
class Results:
    """Each frame equals a CSV file of the run's report.

    Rates are fractions, gains are percentage points, and a missing value is unknown.
    """

    run_dir: Path
    source: str
    """`simulated`, `real` or `imported`. Simulated figures say nothing about language models."""
    verdict: str = field(repr=False)
    """The report's answers, one to a line."""
    tables: Mapping[str, pd.DataFrame] = field(repr=False)
    """Every table that has rows, by the name of its file in `tables/`, such as `knowledge` or `flow`."""
    trials: pd.DataFrame = field(repr=False)
    """One row per first attempt and per task of the exam, told apart by `phase`."""
    reward: pd.DataFrame = field(repr=False)
    """Tasks passed in the rounds, by setting, client, family and seed."""
    exam: pd.DataFrame = field(repr=False)
    """As `reward`, for the exam."""
    comparison: pd.DataFrame = field(repr=False)
    """Each setting's gain over its baseline in the rounds, by backbone. The backbone `all` pools them."""
    contrasts: pd.DataFrame = field(repr=False)
    """The gain of one setting over another, by `phase`, beside its ceiling."""
    ceilings: pd.DataFrame = field(repr=False)
    """What a perfect agent would pass, by setting, family, seed and `phase`."""
    leakage: pd.DataFrame = field(repr=False)
    """The share of private values leaked, by setting and corpus."""
    leakage_contrasts: pd.DataFrame = field(repr=False)
    """How much more one setting leaks than another, by corpus."""
    secrets: pd.DataFrame = field(repr=False)
    """The secret rules disclosed, by setting, observer and reader."""
    costs: pd.DataFrame = field(repr=False)
    """Tokens and money, by setting and role. The role `all` sums the method's."""


def load(run_dir: str | PathLike[str], compare: Sequence[tuple[str, str]] = ()) -> Results:
    """Compute a run's tables from its masked records. Nothing is written, and the run may be unfinished.

    `compare` adds pairs of settings to the contrasts, as `--compare=A:B` does.
    """
    (analysis,) = map(analyse, asked_of(pools.load([Path(run_dir)]), compare))
    frames = {
        # Only an empty field is unknown: a family may be called `NA`, and a field's value `None`.
        name: pd.read_csv(io.StringIO(text), keep_default_na=False, na_values=[""])
        for name, text in documents.csv_files([analysis]).items()
    }
    return Results(
        run_dir=Path(run_dir),
        source=analysis.pool.source,
        verdict="\n".join(answer.whole for answer in verdict.answers(analysis)),
        tables={Path(name).stem: own for name, own in frames.items() if "/" in name and len(own)},
        **{
            name: frames[f"{name}.csv"]
            for name in Results.__dataclass_fields__
            if name not in ("run_dir", "source", "verdict", "tables")
        },
    )
