"""Has the `reflect` patcher turn a team's sessions into changes to its skills."""

from collections.abc import Callable, Iterable

from fedskill.client.evolvers.reflect import distil
from fedskill.common.base import digest
from fedskill.exchange.files import File, Tree, shareable, updated
from fedskill.exchange.home import Home
from fedskill.exchange.strategies import as_text
from fedskill.llm import Model
from fedskill.protocol.skills import Library
from fedskill.protocol.steps import Experience


def identity(experience: Experience) -> str:
    """A session that has gone on since it was distilled is a new one."""
    return digest(experience.trajectory.text())


def lessons(
    home: Home, experiences: Iterable[Experience], model: Model, tell: Callable[[str], None]
) -> tuple[Tree, str, list[str]]:
    """The files with the lessons in them, what the model said of those, and the sessions that are done."""
    files, summaries, done = home.files, [], []
    for number, experience in enumerate(experiences, 1):
        lesson = distil(model, experience, Library.of({path: as_text(file) for path, file in files.items()}))
        if lesson.status == "lost":
            model.forget(2)
            tell(f"Session {number}: the model wrote no usable patch. The next share asks it again.")
            continue
        changed: dict[str, File | None] = dict.fromkeys(lesson.patch.deleted)
        for path, text in lesson.patch.written.items():
            changed[path] = File(
                text.encode(), files[path].executable if path in files else text.startswith("#!")
            )
        if usable := {path: file for path, file in changed.items() if _may_write(home, path)}:
            files = updated(files, usable)
            summaries.append(lesson.patch.summary)
        done.append(identity(experience))
        left = f", {len(changed) - len(usable)} left out as not yours to share" * (usable != changed)
        tell(f"Session {number}: {len(usable)} file(s) changed{left}.")
    return files, "\n".join(filter(None, summaries)), done


def _may_write(home: Home, path: str) -> bool:
    try:
        return not home.is_apart(shareable(path))
    except ValueError:
        return False
