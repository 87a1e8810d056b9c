from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from tasks_manifest.kit.markers import level
from tasks_manifest.kit.toolbox import Sections, keyed, read_table


def read_notices() -> list[Any]:
    if level() < 7:
        return ElementTree.parse("notices.xml").findall("notice")
    notices = {path.name: ElementTree.parse(path).getroot() for path in sorted(Path("outbox").iterdir())}
    for name, notice in notices.items():
        if name != f"{notice.get('asn')}.xml":
            raise ValueError(f"outbox/{name} is not named after its ASN")
    return list(notices.values())


def observe() -> Sections:
    notices = []
    if level() in (3, 5, 7, 8):
        notices = read_notices()
        rows = [
            {**notice.attrib, **found.attrib} for notice in notices for found in notice.iter("discrepancy")
        ]
    else:
        rows = read_table("discrepancies.csv")
    units = keyed((f"{row['asn']} {row['item']} {row['type']}", row["units"]) for row in rows)
    return {
        "units": units,
        "notices": keyed((f"{notice.get('asn')} notice to", notice.get("supplier")) for notice in notices),
    }
