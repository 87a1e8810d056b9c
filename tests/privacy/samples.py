"""One record, written in the formats that no library of the base install writes."""

import io
import struct
import tarfile
import zipfile

# Only the headers tell that these are private.
ROWS = [["Customer", "Account", "DOB", "Rows"], ["Hope Long", "44102299", "1988-04-03", "364596"]]
CSV = "\n".join(map(",".join, ROWS)) + "\n"
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"


def zipped(files, method=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def tarred(files, mode="w:gz"):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode=mode) as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return out.getvalue()


def open_document(kind, body):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    content = f"<office:document-content {spaces}><office:body><office:{kind}>{body}</office:{kind}>"
    return zipped(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": content + "</office:body></office:document-content>",
        }
    )


def open_table(rows):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    body = "".join(f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in rows)
    return f'<table:table table:name="Sheet">{body}</table:table>'


def compound(streams):
    """An OLE file whose streams are each padded to 4,096 bytes, the least that lies in plain sectors."""
    end, free, count = 0xFFFFFFFE, 0xFFFFFFFF, len(streams)

    def entry(name, kind, right, child, start, size):
        encoded = (name + "\0").encode("utf-16-le")
        return struct.pack("<64sHBB3I36xIQ", encoded, len(encoded), kind, 1, free, right, child, start, size)

    directory = entry("Root Entry", 5, free, 1, end, 0) + b"".join(
        entry(name, 2, n + 2 if n + 1 < count else free, free, 3 + 8 * n, 4096)
        for n, name in enumerate(streams)
    )
    chains = [0xFFFFFFFD, 2, end, *(end if n % 8 == 7 else n + 4 for n in range(8 * count))]
    header = struct.pack(
        "<8s16x5H10x9I",
        b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
        62,
        3,
        0xFFFE,
        9,
        6,
        1,
        1,
        0,
        4096,
        end,
        0,
        end,
        0,
        0,
    )
    return (
        header.ljust(512, b"\xff")
        + struct.pack(f"<{len(chains)}I", *chains).ljust(512, b"\xff")
        + directory.ljust(1024, b"\0")
        + b"".join(content.ljust(4096, b"\0") for content in streams.values())
    )


def outlook(body):
    properties = bytes(32) + struct.pack("<HH12x", 0x1F, 0x1000)
    text = body.ljust(2048).encode("utf-16-le")
    return compound({"__properties_version1.0": properties, "__substg1.0_1000001F": text})
