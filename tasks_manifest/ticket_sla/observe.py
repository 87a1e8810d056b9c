import re
from typing import Any

from tasks_manifest.kit.markers import level
from tasks_manifest.kit.toolbox import Sections, keyed, read_email, read_pdf, read_table

MONEY = r"EUR\s*(\d[\d,]*(?:\.\d+)?)"


def read_notice() -> tuple[str, dict[str, Any]]:
    if level() == 5:
        mail = read_email("notice.eml")
        to = " ".join(address.addr_spec for address in mail["To"].addresses)
        heading = mail["Subject"].strip() == "Service credits"
        return mail.get_body(("plain",)).get_content(), {"to": to, "heading": heading}
    from pypdf import PdfReader

    text = read_pdf("notice.pdf")
    return text, {"pages": len(PdfReader("notice.pdf").pages), "heading": "Service credits" in text}


def observe() -> Sections:
    notice: dict[str, Any] = {}
    if level() in (5, 8):
        text, notice = read_notice()
        notice["total"] = " ".join(re.findall(rf"Total:\s*{MONEY}", text)).replace(",", "")
        lines = re.findall(rf"(TCK-\d+):\s*(\d+)\s*min,\s*credit\s*{MONEY}", text)
        rows = [{"ticket": key, "minutes": n, "credit": credit.replace(",", "")} for key, n, credit in lines]
    else:
        rows = read_table("sla.csv")
    return {
        "tickets": keyed(
            (f"{row['ticket']} {key}", row[key]) for row in rows for key in ("minutes", "credit")
        ),
        "listed": keyed((row["ticket"], True) for row in rows),
        "notice": notice,
    }
