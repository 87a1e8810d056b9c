"""Makes Harbor tasks of other benchmarks' files. Nothing of a source is run on this machine."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from fedskill.common.base import safe_text
from fedskill.errors import BadInput
from fedskill.trial.tasks.convert import briefs, kernelbench, pinchbench
from fedskill.trial.tasks.convert.draft import Format, Source
from fedskill.trial.tasks.harbor import load_task

FORMATS: dict[str, Format] = {"pinchbench": pinchbench, "kernelbench": kernelbench, "briefs": briefs}


def convert(name: str, source: Path, folder: Path, **options: int) -> Iterator[tuple[Source, str | None]]:
    """Each of the source's tasks, with why it was left out, if it was. Nothing is overwritten."""
    if not source.is_dir():
        raise BadInput(f"{source} is not a folder")
    if not (sources := list(FORMATS[name].find(source, **options))):
        raise BadInput(f"{source} holds no task of {name}: expected {FORMATS[name].EXPECTED}")
    if taken := [one.family for one in sources if (folder / one.family).exists()]:
        raise BadInput(f"{folder / taken[0]} already exists: remove it, or convert to another folder")
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".convert-", dir=folder) as scratch:
        for one in sources:
            yield one, _written(one, Path(scratch))
        for family in Path(scratch).iterdir():
            family.rename(folder / family.name)


def _written(source: Source, scratch: Path) -> str | None:
    target = scratch / source.family / source.name
    if target.exists() or not source.name:
        return "its name is empty, or that of another task"
    with TemporaryDirectory(dir=scratch) as parent:
        draft = Path(parent) / source.name
        try:
            source.make().write(draft)
            load_task(draft, source.family)
        except (ValueError, OSError, BadInput, RecursionError) as error:
            return safe_text(str(error))
        target.parent.mkdir(exist_ok=True)
        draft.rename(target)
    return None
