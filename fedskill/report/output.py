"""The report's files on disk."""

import io
import zipfile
from collections.abc import Sequence
from pathlib import Path

from fedskill.common import disk
from fedskill.common.base import digest, slug
from fedskill.report import documents, figures, formats
from fedskill.report.analysis import Analysis
from fedskill.report.html import page

LISTING = ".report-files"


def render(analyses: Sequence[Analysis]) -> dict[str, bytes]:
    texts = {"report.md": documents.markdown(analyses), **documents.table_files(analyses)}
    pictures = [figures.draw_all(analysis) for analysis in analyses]
    files: dict[str, bytes] = {}
    for analysis, own in zip(analyses, pictures, strict=True):
        for name, picture in ((analysis.prefix + name, picture) for name, picture in own.items()):
            texts[f"figures/{name}.svg"] = picture.svg
            texts[f"figures/{name}.tex"] = formats.latex_figure(name, picture.title, picture.caption)
            files |= {f"figures/{name}.png": picture.png, f"figures/{name}.pdf": picture.pdf}
    files |= {name: text.encode(errors="replace") for name, text in texts.items()}
    return files | {"report.html": page.render(analyses, pictures, files).encode(errors="replace")}


def default_folder(folders: Sequence[Path]) -> Path:
    """A single run's own folder; for several, one of its own beside the first."""
    distinct = sorted({folder.resolve() for folder in folders})
    if len(distinct) == 1:
        return folders[0]
    return distinct[0].parent / f"combined-{digest(distinct)[:8]}"


def save(files: dict[str, bytes], out: Path) -> None:
    """Also removes what an earlier report wrote and this one does not, since its figures are stale."""
    listing = out / LISTING
    earlier = set(listing.read_text("utf-8", "replace").splitlines()) if listing.exists() else set()
    for name, data in files.items():
        disk.write(out / name, data)
    for path in [*out.glob("tables/*"), *out.glob("figures/*")]:
        if path.relative_to(out).as_posix() in earlier - files.keys():
            path.unlink(missing_ok=True)
    disk.write(listing, "\n".join(sorted(files)).encode())


def bundle(analyses: Sequence[Analysis], files: dict[str, bytes]) -> bytes:
    """A zip of the report and its records. It is built from what was read: no file is copied."""
    members = dict(files)
    for pool in (analysis.pool for analysis in analyses):
        folder = f"runs/{slug(pool.name)}/" if pool.name else ""
        members[f"{folder}run.json"] = pool.as_one_run().model_dump_json().encode()
        for record in pool.cells:
            cell = f"{folder}cells/{record.cell.id.replace('/', '_')}"
            members[f"{cell}/cell.json"] = record.model_dump_json().encode()
            if detail := pool.details.get(record.cell):
                members[f"{cell}/detail.json"] = detail.model_dump_json().encode()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in sorted(members.items()):
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o644 << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
