"""A team's options. They name private files, so they lie in the user's home and never in the exchange."""

import os
from pathlib import Path

from fedskill.common import disk
from fedskill.common.base import Frozen, digest
from fedskill.errors import BadInput, DamagedRecord
from fedskill.exchange import store
from fedskill.exchange.records import Record


class Options(Frozen):
    skills: str | None = None
    keep: tuple[str, ...] = ()
    private: tuple[str, ...] | None = None
    sessions: tuple[str, ...] = ()
    public: tuple[str, ...] = ()
    filter: tuple[str, ...] = ()
    config: str | None = None
    ner: str | None = None
    encoding: str | None = None
    model: str | None = None
    api_base: str | None = None
    max_tokens: int | None = None
    max_cost: float | None = None


class Remembered(Record):
    teams: dict[str, Options] = {}


def file_of(exchange: Path) -> Path:
    return _own("XDG_CONFIG_HOME", ".config") / f"{digest(str(exchange))}.json"


def scratch_of(exchange: Path, team: str) -> Path:
    """Holds a model's replies until their work is written, so that none is paid for twice."""
    (folder := _own("XDG_CACHE_HOME", ".cache") / digest(str(exchange), team)).mkdir(
        0o700, parents=True, exist_ok=True
    )
    return folder


def recall(exchange: Path) -> dict[str, Options]:
    try:
        return store.decoded(file_of(exchange), Remembered).teams if file_of(exchange).exists() else {}
    except DamagedRecord as error:
        raise BadInput(
            f"{file_of(exchange)}: {error}. Mend it, or delete it and give your options again"
        ) from None


def remember(exchange: Path, team: str, options: Options) -> None:
    if (teams := recall(exchange)).get(team) != options:
        file_of(exchange).parent.mkdir(0o700, parents=True, exist_ok=True)
        disk.write(file_of(exchange), store.encoded(Remembered(teams=teams | {team: options})))


def _own(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default, "fedskill", "exchanges").absolute()
