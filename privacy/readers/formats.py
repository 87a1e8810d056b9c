"""A file's bytes into documents. A binary format is known by its content, a text format by its extension."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from pathlib import PurePosixPath

from privacy.detection import tables
from privacy.readers import archives, databases, decoding, limits, mail, markup, office, pages, records, sql
from privacy.readers.blocks import Block, Member, parsing
from privacy.values import Document, Field, Unreadable

_RECORDS: dict[str, Callable[[str], Iterable[Field]]] = {
    **dict.fromkeys((".csv", ".tsv"), records.table),
    **dict.fromkeys((".json", ".jsonc", ".json5"), records.json_document),
    **dict.fromkeys((".jsonl", ".ndjson"), records.json_lines),
    **dict.fromkeys((".yaml", ".yml"), records.yaml_documents),
}
_MARKUP: dict[str, Callable[[str], Iterable[Block]]] = {
    **dict.fromkeys((".html", ".htm", ".xhtml"), markup.html),
    ".sql": sql.dump,
}
_TEMPLATES = (".j2", ".jinja", ".jinja2", ".tpl", ".tmpl", ".template")
_PACKAGES = (".xlsx", ".xlsm", ".docx", ".pptx", ".ods", ".odt", ".odp")
_COMPOUND = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_LITTER = ("__MACOSX", ".DS_Store")


@dataclass(frozen=True)
class Part:
    """What was read of a file, or of the `member` at this path inside it."""

    member: str
    document: Document
    faults: tuple[str, ...] = ()
    """Why some or all of it was not read."""
    note: str = ""
    """Why it was read as plain text, although its extension promised more."""
    verbatim: bool = False
    """Whether the document's text is the whole file, which can then be edited."""


def _suffix(name: str) -> str:
    path = PurePosixPath(name.lower())
    return PurePosixPath(path.stem).suffix if path.suffix in _TEMPLATES else path.suffix


def is_container(name: str) -> bool:
    """Whether a file's extension rules out plain text."""
    return _suffix(name) in (*_PACKAGES, ".zip", ".pdf", ".eml", ".mbox")


def excluded(path: str, patterns: Iterable[str]) -> bool:
    """Whether a pattern matches the path of a member, or a folder or file name in it."""
    return any(fnmatch(name, pattern) for pattern in patterns for name in (path, *path.split("/")))


def _passages(blocks: Iterable[Block]) -> Iterator[Document]:
    lines: list[str] = []
    for block in blocks:
        if isinstance(block, str):
            lines.append(block)
        elif isinstance(block, list | Document):
            yield from [Document("", "\n".join(lines))] * bool(lines)
            lines = []
            if isinstance(block, list):
                block = Document("", "\n".join(map("\t".join, block)), tuple(tables.fields(block)))
            yield block
    yield Document("", "\n".join(lines))


def joined(name: str, documents: Iterable[Document]) -> Document:
    documents = list(documents)
    fields = ((Field("", (one.text,)),) if one.fields is None else one.fields for one in documents)
    text = "\n".join(one.text for one in documents)
    return Document(name, text, tuple(field for some in fields for field in some))


@dataclass(frozen=True)
class _Leaf:
    """A file that is no archive. An office file comes with its `package`, unpacked."""

    path: str
    file: Member
    depth: int
    package: list[Member] | None = None


class _Reading:
    def __init__(self, structured: bool, encoding: str | None, exclude: Iterable[str]) -> None:
        self._structured = structured
        self._encoding = encoding
        self._exclude = (*_LITTER, *exclude)
        self._budget = limits.Budget()

    def parts(self, path: str, file: Member, depth: int) -> Iterator[Part]:
        # All is unpacked before anything is parsed, so that a bomb is refused at once.
        for leaf in list(self._leaves(path, file, depth)):
            try:
                parts = list(self._read(leaf))
            except limits.PastLimit:
                raise
            except Unreadable as error:
                cause = f"a part of type {leaf.file.kind}: {error}" if leaf.file.kind else str(error)
                parts = [Part(leaf.path, Document(leaf.file.name, ""), (cause,))]
            yield from parts

    def _leaves(self, path: str, file: Member, depth: int) -> Iterator[_Leaf]:
        if path and excluded(path, self._exclude):
            yield _Leaf(path, Member(""), depth)
            return
        if depth > limits.ARCHIVE_DEPTH:
            raise limits.PastLimit(
                f"archives or attachments nested deeper than {limits.ARCHIVE_DEPTH} levels"
            )
        try:
            if inner := archives.decompressed(file.name, file.data, self._budget):
                yield from self._leaves(path, inner, depth + (not archives.is_tar("", inner.data)))
                return
            if archives.is_zip(file.data):
                members = archives.zip_members(file.data, self._budget)
            elif file.data and archives.is_tar(file.name, file.data):
                members = list(archives.tar_members(file.data, self._budget))
            else:
                yield _Leaf(path, file, depth)
                return
        except limits.PastLimit:
            raise
        except Unreadable as error:
            yield _Leaf(path, replace(file, fault=str(error)), depth)
            return
        if office.is_package(members):
            yield _Leaf(path, file, depth, members)
            return
        yield _Leaf(path, Member(file.name + "/"), depth)
        for member in members:
            yield from self._leaves(f"{path}/{member.name}" if path else member.name, member, depth + 1)

    def _extractor(self, leaf: _Leaf) -> tuple[str, Callable[[], Iterable[Block]]] | None:
        """What a file is that cannot be read as it stands, and how its text is taken out."""
        data, suffix = leaf.file.data, _suffix(leaf.file.name)
        budget, encoding = self._budget, self._encoding
        if package := leaf.package:
            return "an office file", lambda: office.document(data, package, budget)
        if data.startswith(_COMPOUND):
            return "an office file", lambda: office.compound(data, budget)
        if data.startswith(databases.SQLITE):
            return "an SQLite database", lambda: databases.sqlite(data, budget, encoding)
        if data.startswith(b"PAR1") and b"\0" in data:
            return "a Parquet file", lambda: databases.parquet(data, budget, encoding)
        if data.startswith(b"\x93NUMPY"):
            return "a NumPy array", lambda: databases.array(data, budget, encoding)
        if data.startswith(b"{\\rtf"):
            return "an RTF file", lambda: markup.rtf(data)
        if data.startswith(b"%PDF-") or suffix == ".pdf":
            return "a PDF", lambda: pages.pdf(data, budget)
        if suffix in (".eml", ".mbox"):
            return "mail", lambda: (mail.internet if suffix == ".eml" else mail.mailbox)(data, encoding)
        return None

    def _read(self, leaf: _Leaf) -> Iterator[Part]:
        name, data = leaf.file.name, leaf.file.data
        if leaf.file.fault:
            raise Unreadable(leaf.file.fault)
        if len(data) > limits.FILE_BYTES:
            raise limits.PastLimit(
                f"{'unpacks to a file ' if leaf.depth else ''}larger than {limits.FILE_BYTES:,} bytes"
            )
        if data.startswith(b"version https://git-lfs.github.com/spec/"):
            raise Unreadable("a Git LFS pointer, not the file itself; run `git lfs pull`")
        if name.endswith("/"):
            yield Part(leaf.path, Document(name.rstrip("/"), data.decode(errors="replace")))
        elif extractor := self._extractor(leaf):
            with parsing(extractor[0]):
                blocks = list(extractor[1]())
            faults = tuple(str(block) for block in blocks if isinstance(block, Unreadable))
            yield Part(leaf.path, joined(name, _passages(blocks)), faults)
            for member in (block for block in blocks if isinstance(block, Member)):
                self._budget.unpack(members=1)
                path = "/".join(filter(None, (leaf.path, member.name or "attachment")))
                yield from self.parts(path, member, leaf.depth + 1)
        elif is_container(name):
            raise Unreadable(f"damaged, or not a {_suffix(name)} file")
        else:
            text = decoding.text(data, self._encoding)
            with parsing("text of its kind"):
                fields, note = self._fields(name, text) if self._structured else (None, "")
            yield Part(leaf.path, Document(name, text, fields), note=note, verbatim=not leaf.depth)

    def _fields(self, name: str, text: str) -> tuple[tuple[Field, ...] | None, str]:
        suffix = _suffix(name)
        if suffix == ".xls":
            # Many programs export a web page or a table under this name, since Excel opens both.
            suffix = ".html" if "<table" in text.lower() and "<Workbook" not in text else ".txt"
        if extract := _MARKUP.get(suffix):
            return joined(name, _passages(extract(text))).fields, ""
        parse = _RECORDS.get(suffix) or (records.json_lines if records.looks_like_log(text) else None)
        try:
            return tuple(parse(text)) if parse else None, ""
        except records.Malformed as error:
            return error.fields, str(error)


def parts(
    name: str,
    data: bytes,
    *,
    structured: bool = True,
    encoding: str | None = None,
    exclude: Iterable[str] = (),
) -> list[Part]:
    """The file itself, then each member of an archive and each attachment. What was not read has `faults`."""
    try:
        return list(_Reading(structured, encoding, exclude).parts("", Member(name, data), 0))
    except (limits.PastLimit, MemoryError) as error:
        return [Part("", Document(name, ""), (str(error) or "too large for the memory at hand",))]


def whole(name: str, found: list[Part]) -> Document:
    """The parts as one document, in which each member's path stands above its text."""
    if not found[1:]:
        return replace(found[0].document, name=name)
    headed = (
        one for part in found for one in [Document("", part.member)] * bool(part.member) + [part.document]
    )
    return joined(name, headed)


def summary(faults: list[str]) -> str:
    return faults[0] + (f" (and {len(faults) - 1} more)" if faults[1:] else "")


def read(name: str, data: bytes, *, structured: bool = True, encoding: str | None = None) -> Document:
    """A file as the inventory takes it. Raises `Unreadable`, whose message gives the cause.

    With `structured=False` the file is only to be searched, so its records are not parsed. `encoding` is that
    of text which is not UTF-8 and has no byte-order mark.
    """
    if encoding:
        decoding.check(encoding)
    found = parts(name, data, structured=structured, encoding=encoding)
    document = whole(name, found)
    if faults := [fault for part in found for fault in part.faults]:
        raise Unreadable(summary(faults), document if document.text.strip() else None)
    return document
