"""A file's bytes into a document, by the file's extension."""

import email
import email.policy
import html
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePath

from privacy.detection import tables
from privacy.readers import limits, office, records
from privacy.values import Document, Field, Unreadable

_RECORDS: dict[str, Callable[[str], Iterable[Field]]] = {
    ".csv": records.table,
    ".tsv": records.table,
    ".json": records.json_document,
    ".jsonl": records.json_lines,
    ".ndjson": records.json_lines,
    ".yaml": records.yaml_documents,
    ".yml": records.yaml_documents,
}
_PACKAGES = (".xlsx", ".xlsm", ".docx", ".pptx")
_CONTAINERS = (*_PACKAGES, ".pdf", ".eml", ".mbox")


def _suffix(name: str) -> str:
    return PurePath(name).suffix.lower()


def is_container(name: str) -> bool:
    """Whether a file's text is extracted from it, so that it cannot be edited in place."""
    return _suffix(name) in _CONTAINERS


def _decode(data: bytes) -> str:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Unreadable(f"not UTF-8 text (line {line}); save it as UTF-8 if it is text") from None
    if "\0" in text:
        raise Unreadable("not UTF-8 text (it holds NUL bytes); save it as UTF-8 if it is text")
    return text


def _structure(document: Document) -> tuple[Field, ...]:
    return (Field("", (document.text,)),) if document.fields is None else document.fields


def _joined(name: str, parts: Iterable[Document | Unreadable]) -> Document:
    parts = list(parts)
    read = [part for part in parts if isinstance(part, Document)]
    fields = tuple(field for part in read for field in _structure(part))
    document = Document(name, "\n".join(part.text for part in read), fields)
    if faults := [str(part) for part in parts if isinstance(part, Unreadable)]:
        raise Unreadable(faults[0] + (f" (and {len(faults) - 1} more)" if faults[1:] else ""), document)
    return document


def _passages(blocks: list[office.Block]) -> Iterator[Document | Unreadable]:
    lines: list[str] = []
    for block in blocks:
        if isinstance(block, str):
            lines.append(block)
        elif isinstance(block, Unreadable):
            yield block
        else:
            yield from [Document("", "\n".join(lines))] * bool(lines)
            yield Document("", "\n".join(map("\t".join, block)), tuple(tables.fields(block)))
            lines = []
    yield Document("", "\n".join(lines))


def _mail(data: bytes, depth: int) -> Iterator[Document | Unreadable]:
    for part in email.message_from_bytes(data, policy=email.policy.default).walk():
        headers = [(key, str(value)) for key, value in part.items()]
        said = [
            f"{key}: {value}"
            for key, value in headers
            if key.lower() in ("from", "to", "cc", "bcc", "reply-to", "subject")
        ]
        yield Document(
            "", "\n".join(map(": ".join, headers)), (Field("", ("\n".join(said), part.get_filename() or "")),)
        )
        senders = (one for value in part.values() for one in getattr(value, "addresses", ()))
        names = tuple(one.display_name for one in senders if one.display_name)
        yield Document("", "", (Field("sender", names),))
        if part.is_multipart():
            continue
        try:
            content = part.get_content()
            if isinstance(content, bytes) or part.get_filename():
                yield _read(
                    part.get_filename() or "",
                    content if isinstance(content, bytes) else content.encode(),
                    depth + 1,
                )
            elif part.get_content_subtype() == "html":
                rows = re.sub(
                    r"(?i)</t[dh]>\s*", "\t", re.sub(r"(?i)<br ?/?>|</(?:p|tr|div|li)>", "\n", content)
                )
                yield Document("", html.unescape(re.sub(r"<[^<>]*>", "", rows)))
            else:
                yield Document("", content)
        except (LookupError, Unreadable) as error:
            cause = error if isinstance(error, Unreadable) else "unknown character set"
            yield Unreadable(f"a part of type {part.get_content_type()}: {cause}")


def _read(name: str, data: bytes, depth: int, structured: bool = True) -> Document:
    suffix = _suffix(name)
    if len(data) > limits.FILE_BYTES:
        raise Unreadable(f"larger than {limits.FILE_BYTES:,} bytes")
    if depth > 5:
        raise Unreadable("attachments nested deeper than 5 levels")
    if suffix in _PACKAGES:
        return _joined(name, _passages(office.package(data, spreadsheet=suffix.startswith(".xls"))))
    if suffix == ".pdf":
        return _joined(name, _passages(office.pdf(data)))
    if suffix in (".eml", ".mbox"):
        messages = re.split(rb"(?m)^From .*\n", data) if suffix == ".mbox" else [data]
        return _joined(name, (part for message in messages for part in _mail(message, depth)))
    text = _decode(data)
    parse = structured and (_RECORDS.get(suffix) or (records.looks_like_log(text) and records.json_lines))
    return Document(name, text, tuple(parse(text)) if parse else None)


def read(name: str, data: bytes, *, structured: bool = True) -> Document:
    """A file as the inventory takes it. Raises `Unreadable`, whose message gives the cause.

    With `structured=False` the file is only to be searched, so its syntax may be faulty.
    """
    try:
        return _read(name, data, 0, structured)
    except RecursionError:
        raise Unreadable(f"nested deeper than {limits.NESTING} levels") from None
