"""What a task's environment is made from: not its curated skills, nor what .dockerignore names."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from docker.utils.build import exclude_paths

from fedskill.common.base import digest
from fedskill.trial.sandboxes import folder
from fedskill.trial.tasks import curated, dockerfile
from fedskill.trial.tasks.contents import folder_digest


def name_of(context: Path) -> str:
    return digest(folder_digest(context), dockerfile.classic(curated.steps_without(context)))


@contextmanager
def staged(context: Path) -> Iterator[Path]:
    """A copy to build from."""
    ignore, hidden = context / ".dockerignore", curated.shipped(context)
    lines = ignore.read_text("utf-8-sig", "replace").splitlines() if ignore.is_file() else []
    patterns = [line.strip() for line in lines if line.strip() and not line.startswith("#")]
    with folder.temporary() as files:
        copy = files.make("/context")
        for name in sorted(
            exclude_paths(str(context), [*patterns, ".dockerignore", *[curated.FOLDER] * hidden])
        ):
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            if (context / name).is_dir() and not (context / name).is_symlink():
                (copy / name).mkdir()
            else:
                shutil.copy2(context / name, copy / name, follow_symlinks=False)
                if not (copy / name).is_symlink():
                    (copy / name).chmod((copy / name).stat().st_mode | 0o600)
        if (context / "Dockerfile").is_file():
            (copy / "Dockerfile").unlink(missing_ok=True)
            (copy / "Dockerfile").write_text(
                dockerfile.classic(curated.steps_without(context)), encoding="utf-8"
            )
        yield copy
