"""Zip, tar and compressed files, unpacked in memory and within the file's budget."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath

from privacy.readers import limits
from privacy.readers.blocks import Member, parsing
from privacy.values import Unreadable

_COMPRESSED: dict[str, tuple[bytes, Callable[[io.BytesIO], io.BufferedIOBase]]] = {
    "gzip": (rb"\x1f\x8b\x08", lambda source: gzip.GzipFile(fileobj=source)),
    "bzip2": (rb"BZh[1-9](?:1AY&SY|\x17rE8P)", bz2.BZ2File),
    "xz": (rb"\xfd7zXZ\x00", lzma.LZMAFile),
}
_ENCRYPTED = 0x1


def is_zip(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def is_tar(name: str, data: bytes) -> bool:
    return data[257:263] in (b"ustar\0", b"ustar ") or name.lower().endswith(".tar")


def decompressed(name: str, data: bytes, budget: limits.Budget) -> Member | None:
    """What a compressed file holds, under the name that gives its format. None if it is not compressed."""
    for method, (signature, stream) in _COMPRESSED.items():
        if re.match(signature, data):
            content = io.BytesIO()
            with parsing(f"a {method} file"), stream(io.BytesIO(data)) as source:
                while chunk := source.read(1 << 20):
                    budget.unpack(content.write(chunk))
            return Member(re.sub(r"(?i)\.(?:gz|gzip|bz2|xz)$", "", name), content.getvalue())
    return None


def _zipped(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Member:
    name = entry.filename.replace("\\", "/")  # Some Windows programs write their own separator.
    if entry.flag_bits & _ENCRYPTED:
        return Member(name, fault="password-protected")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile puts no bound on what the other methods give for one read.
        return Member(name, fault="packed by another method than deflate; pack it as a plain zip")
    try:
        with parsing("a zip archive"), archive.open(entry) as source:
            # The recorded size may lie. Reading just past it checks the checksum and unpacks no more.
            return Member(name, source.read(entry.file_size + 1))
    except Unreadable as error:
        return Member(name, fault=str(error))


def zip_members(data: bytes, budget: limits.Budget) -> list[Member]:
    if (entries := data.count(b"PK\x01\x02")) > limits.ARCHIVE_MEMBERS:
        budget.unpack(members=entries)  # Even listing them would take long.
    with parsing("a zip archive"):
        archive = zipfile.ZipFile(io.BytesIO(data))
    listed = archive.infolist()
    budget.unpack(sum(entry.file_size for entry in listed), len(listed))
    comments = b"\n".join(filter(None, [archive.comment, *(entry.comment for entry in listed)]))
    return [_zipped(archive, entry) for entry in listed] + [Member("(comments)", comments)] * bool(comments)


def tar_members(data: bytes, budget: limits.Budget) -> Iterator[Member]:
    with parsing("a tar archive"), tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
        for entry in archive:
            # The archive's own bytes are counted already. Only a sparse member is larger than those.
            budget.unpack(entry.size * entry.issparse(), 1)
            source = archive.extractfile(entry) if entry.isfile() else None
            name = PurePosixPath(entry.name).as_posix()
            yield Member(name, source.read()) if source else Member(f"{name}/", entry.linkname.encode())
        if data[archive.offset :].strip(b"\0"):
            # tarfile takes a damaged header for the end.
            yield Member("", fault="damaged: a part of the tar archive cannot be listed")
