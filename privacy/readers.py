"""Files into documents."""

from privacy.values import Document, Unreadable


def read(name: str, data: bytes) -> Document:
    try:
        return Document(name, data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise Unreadable(f"{name}: not UTF-8 text") from error
