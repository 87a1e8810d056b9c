"""Bytes into text and back, and what a file is when it is not text."""

import codecs

import webencodings

from privacy.values import AuditError, Unreadable

_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_MEDIA = {"image": "a picture", "audio": "sound", "video": "video", "font": "a font"}


def check(encoding: str) -> None:
    try:
        b"\0\0\0\0".decode(encoding)
    except (LookupError, ValueError):
        raise AuditError(f"--encoding {encoding}: no such text encoding; try cp1252 or shift_jis") from None


def _is_utf8(data: bytes) -> bool:
    return b"\0" not in data and data.decode(errors="ignore").encode() == data


def _decoded(data: bytes, encoding: str | None) -> tuple[str, codecs.CodecInfo]:
    # The option is for the files that are not UTF-8. On a UTF-8 skill it would garble the names to be found.
    name = encoding if encoding and not _is_utf8(data) else "utf-8"
    text, used = webencodings.decode(data, webencodings.Encoding(name, codecs.lookup(name)), "strict")
    return text, used.codec_info


def _binary(data: bytes) -> str:
    import filetype

    if (kind := filetype.guess(data)) is None:
        return "binary data in a format that is not read (if it is UTF-16 text, give --encoding utf-16-le)"
    if medium := _MEDIA.get(kind.mime.partition("/")[0]):
        return f"{medium} ({kind.extension.upper()}), which is not read; check it yourself and `exclude` it"
    return f"a binary format that is not read ({kind.mime})"


def text(data: bytes, encoding: str | None = None) -> str:
    try:
        decoded = _decoded(data, encoding)[0]
    except UnicodeError as error:
        if data.startswith(_MARKS):
            raise Unreadable("damaged text: it is not in the encoding of its byte-order mark") from None
        if b"\0" in data:
            raise Unreadable(_binary(data)) from None
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise Unreadable(
            f"not {f'UTF-8 or {encoding}' if encoding else 'UTF-8'} text (line {line}); "
            "name its encoding with --encoding, such as --encoding cp1252"
        ) from None
    if "\0" in decoded:
        raise Unreadable(_binary(data))
    return decoded


def encoded_like(original: bytes, changed: str, encoding: str | None = None) -> bytes:
    """The changed text in the original's encoding, with its byte-order mark, so that it opens as before."""
    mark = next((mark for mark in _MARKS if original.startswith(mark)), b"")
    return mark + _decoded(original, encoding)[1].encode(changed)[0]
