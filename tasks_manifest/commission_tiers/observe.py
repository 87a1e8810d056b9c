import re
from pathlib import Path

from tasks_manifest.kit.markers import level
from tasks_manifest.kit.toolbox import Sections, keyed, read_email, read_table


def observe() -> Sections:
    if level() in (5, 8):
        mails = {
            path.stem: read_email(path) for path in Path("statements").iterdir() if path.suffix == ".eml"
        }
        lines = r"(?m)^[ \t]*(Credit|Commission|Payout):[ \t]*(\S+)"
        return {
            "figures": keyed(
                (f"{rep} {name.lower()}", value)
                for rep, mail in mails.items()
                for name, value in re.findall(lines, mail.get_body(("plain",)).get_content())
            ),
            "listed": {
                rep: ", ".join(to.addr_spec for to in mail["To"].addresses) for rep, mail in mails.items()
            },
        }
    rows = read_table("commissions.csv")
    return {
        "figures": keyed(
            (f"{row['rep']} {f}", row[f]) for row in rows for f in ("credit", "commission", "payout")
        ),
        "listed": keyed((row["rep"], True) for row in rows),
    }
