"""Customer records as each system exports them."""

from dataclasses import dataclass
from datetime import date
from xml.etree import ElementTree

from tasks_manifest.kit import files


@dataclass(frozen=True)
class Record:
    id: str
    """Starts with its system: CRM, SHOP or CARD."""
    updated: date
    name: str
    email: str = ""
    phone: str = ""
    address: str = ""
    born: str = ""
    consent: str = ""
    segment: str = "retail"


def export(level: int, records: list[Record]) -> dict[str, str]:
    crm, shop, cards = ([r for r in records if r.id.startswith(system)] for system in ("CRM", "SHOP", "CARD"))
    exports = {"exports/crm.csv": files.csv_file(files.table([vars(record) for record in crm]))}
    exports |= {"exports/shop.xml": _shop_xml(shop)} if level >= 3 else {"exports/shop.csv": _shop_csv(shop)}
    if cards:
        exports["exports/address_book.vcf"] = "".join(map(_card, cards))
    return exports


def _shop_csv(records: list[Record]) -> str:
    header = [
        "Customer no",
        "Surname",
        "Given name",
        "Mail",
        "Tel",
        "Ship to",
        "Newsletter",
        "Segment",
        "Changed",
    ]
    ticks = {"yes": "1", "no": "0", "": ""}
    rows = [
        (
            r.id,
            *r.name.split()[::-1],
            r.email,
            r.phone,
            r.address,
            ticks[r.consent],
            r.segment,
            f"{r.updated:%d.%m.%Y}",
        )
        for r in records
    ]
    return files.csv_file([header, *rows], ";")


def _shop_xml(records: list[Record]) -> str:
    root = ElementTree.Element("shop")
    for record in records:
        customer = ElementTree.SubElement(root, "customer", no=record.id, changed=str(record.updated))
        given, surname = record.name.split()
        fields = {
            "name": f"{surname}, {given}",
            "mail": record.email,
            "tel": record.phone,
            "shipTo": record.address,
            "segment": record.segment,
            "birthday": record.born,
            "newsletter": {"yes": "true", "no": "false"}.get(record.consent),
        }
        for tag, text in fields.items():
            if text:
                ElementTree.SubElement(customer, tag).text = text
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode") + "\n"


def _card(record: Record) -> str:
    fields = {
        "UID": record.id,
        "FN": record.name,
        "N": ";".join(record.name.split()[::-1]) + ";;;",
        "EMAIL;TYPE=INTERNET": record.email,
        "TEL;TYPE=CELL": record.phone,
        "ADR;TYPE=HOME": record.address and f";;{record.address.replace(', ', ';')};;;",
        "BDAY": record.born,
        "X-CONSENT": record.consent,
        "X-SEGMENT": record.segment,
        "REV": f"{record.updated:%Y%m%d}T120000Z",
    }
    lines = ["BEGIN:VCARD", "VERSION:3.0", *(f"{k}:{v}" for k, v in fields.items() if v), "END:VCARD"]
    return "".join(f"{line}\r\n" for line in lines)
