"""Mail: headers, text and HTML bodies, and attachments."""

import email
import email.policy
import re
from collections.abc import Iterable, Iterator
from email.utils import getaddresses

from privacy.readers import decoding, markup
from privacy.readers.blocks import Block, Member
from privacy.values import Document, Field, Unreadable

_PEOPLE = ("from", "to", "cc", "bcc", "reply-to", "sender")
_LONG_HEADER = 20_000
_RTF_BODY = 0x1009


def _headers(headers: Iterable[tuple[str, str]], filename: str = "") -> Document:
    """All are searched, but only those that a person wrote are inventoried."""
    headers = list(headers)
    said = "\n".join(f"{key}: {value}" for key, value in headers if key.lower() in (*_PEOPLE, "subject"))
    people = (one for key, value in headers if key.lower() in _PEOPLE for one in getaddresses([value]))
    names = Field("sender", tuple(name for name, _ in people if name))
    return Document("", "\n".join(map(": ".join, headers)), (Field("", (said, filename)), names))


def _header(name: str, value: str) -> str:
    """Parsing a header takes quadratic time, so a very long one stays as it is written."""
    return value if len(value) > _LONG_HEADER else email.policy.default.header_factory(name, value)


def internet(data: bytes, encoding: str | None) -> Iterator[Block]:
    policy = email.policy.default.clone(header_factory=_header)
    for part in email.message_from_bytes(data, policy=policy).walk():
        filename, kind = part.get_filename() or "", part.get_content_type()
        yield _headers(((key, str(value)) for key, value in part.items()), filename)
        if part.is_multipart():
            continue
        content = part.get_payload(decode=True)
        assert isinstance(content, bytes)
        if charset := part.get_content_charset() if kind.startswith("text/") else None:
            try:
                content = content.decode(charset).encode()
            except (LookupError, ValueError):
                if not encoding and not content.isascii():
                    cause = "not in the character set that it declares; name its encoding with --encoding"
                    yield Unreadable(f"a part of type {kind}: {cause}")
                    content = content.decode(errors="replace").encode()
        if filename or not kind.startswith("text/"):
            yield Member(filename, content, kind=kind)
        else:
            yield from _body(content, kind, encoding)


def _body(content: bytes, kind: str, encoding: str | None) -> Iterator[Block]:
    try:
        text = decoding.text(content, encoding)
    except Unreadable as error:
        yield Unreadable(f"a part of type {kind}: {error}")
    else:
        yield from markup.html(text) if kind == "text/html" else (text,)


def mailbox(data: bytes, encoding: str | None) -> Iterator[Block]:
    for message in re.split(rb"(?m)^From .*\n", data):
        yield from internet(message, encoding)


def outlook(data: bytes) -> Iterator[Block]:
    from oxmsg import Message

    message = Message.load(data)
    recipients = [("To", f'"{one.name}" <{one.email_address}>') for one in message.recipients]
    written = [("From", message.sender or ""), *recipients, ("Subject", message.subject)]
    yield _headers([*written, *((key, str(value)) for key, value in message.message_headers.items())])
    yield message.body or ""
    yield from markup.html(message.html_body or "")
    if not message.body and not message.html_body and message.properties.binary_prop_value(_RTF_BODY):
        yield Unreadable("the message's text is only in Outlook's own format; save it as .eml")
    for attachment in message.attachments:
        content = attachment.file_bytes
        fault = "an attached message or object; save it as a file of its own" if content is None else ""
        yield Member(attachment.file_name or "", content or b"", fault, attachment.mime_type or "")
