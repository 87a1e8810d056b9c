"""Tables, figures and a page from a run's shareable records. It runs nothing and never opens `private/`.

`fedskill.report.pairing.compare` is the paired comparison on its own.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from fedskill.common import disk
from fedskill.errors import BadInput
from fedskill.records.cells import CellRecord

BUNDLE = "bundle.zip"


def write(
    folders: Sequence[Path],
    out: Path | None = None,
    *,
    bundle: bool = False,
    every_table: bool = False,
    compare: Sequence[tuple[str, str]] = (),
    merged: Callable[[Sequence[CellRecord], Sequence[Path]], tuple[CellRecord, ...]] | None = None,
) -> str:
    """Write the report of these run folders, and return its summary for the terminal.

    `compare` names pairs of settings to contrast, as `--compare=A:B` does. The verdict answers the first.
    `merged` completes the cells that are pooled from several folders, with what no one folder could count.
    """
    # SciPy and matplotlib take a second to import, which collecting tests should not pay.
    from fedskill.report import analysis, output, pools, terminal
    from fedskill.report.compare import asked_of

    if not folders:
        raise BadInput("a report needs a run folder")
    out = out or output.default_folder(folders)
    analyses = [
        analysis.analyse(
            replace(pool, cells=merged(pool.cells, folders)) if merged and pool.runs[1:] else pool
        )
        for pool in asked_of(pools.load(folders), compare)
    ]
    files = output.render(analyses)
    try:
        output.save(files, out)
        if bundle:
            disk.write(out / BUNDLE, output.bundle(analyses, files))
    except OSError as error:
        raise BadInput(f"cannot write the report to {out}: {error.strerror}") from error
    names = sorted({name.partition("/")[0] + "/" * ("/" in name) for name in files} - {"report.html"})
    where = f"Open {out / 'report.html'}\nBeside it: {', '.join(names)}"
    if bundle:
        where += f"\nThe shareable part is packed in {out / BUNDLE}"
    return f"{terminal.summary(analyses, every_table)}\n\n{where}"
