"""The statement and the cash book, as banks and accounting systems export them."""

from dataclasses import asdict, dataclass
from datetime import date
from decimal import Decimal

from tasks_manifest.kit import files
from tasks_manifest.kit.planter import Planter


@dataclass(frozen=True)
class Line:
    line: str
    date: date
    party: str
    amount: Decimal
    type: str


@dataclass(frozen=True)
class Entry:
    voucher: str
    date: date
    party: str
    amount: Decimal
    method: str
    slip: str = ""


def statement_files(level: int, lines: list[Line], planter: Planter) -> dict[str, bytes | str]:
    account = planter.standing.account()
    if level == 2:
        return {"statement.json": files.json_file({"iban": account, "lines": [*map(asdict, lines)]})}
    if level == 3:
        rows = [
            (account, x.line, f"{x.date:%d.%m.%Y}", x.party, x.type, *_sides(-x.amount, ",")) for x in lines
        ]
        header = ("Account", "Line", "Booked", "Counterparty", "Type", "Paid out", "Paid in")
        return {"statement.csv": files.csv_file([header, *rows], ";")}
    if level in (4, 7):
        items = "".join(
            f' <Ntry Ref="{x.line}" Dt="{x.date}" Tp="{x.type}"><Nm>{x.party}</Nm><Amt>{abs(x.amount)}</Amt>'
            f"<CdtDbtInd>{'CRDT' if x.amount > 0 else 'DBIT'}</CdtDbtInd></Ntry>\n"
            for x in lines
        )
        return {"statement.xml": f'<Stmt IBAN="{account}">\n{items}</Stmt>\n'}
    if level == 5:
        items = "".join(
            f":61:{x.date:%y%m%d}{'C' if x.amount > 0 else 'D'}{str(abs(x.amount)).replace('.', ',')}"
            f"//{x.line}\n:86:{x.type}/{x.party}\n"
            for x in lines
        )
        return {"statement.sta": f":25:{account}\n{items}"}
    if level == 6:
        return {"statement.pdf": _printed(account, lines)}
    if level == 8:
        return {
            "statement.pdf": _printed(account, lines[:-4]),
            "download.csv": _download(account, lines[-7:]),
        }
    return {"statement.csv": _download(account, lines)}


def book_files(level: int, entries: list[Entry]) -> dict[str, bytes | str]:
    records = [{k: v for k, v in asdict(entry).items() if k != "slip" or level >= 4} for entry in entries]
    if level == 7:
        for record in records:
            record["direction"] = "in" if record["amount"] > 0 else "out"
            record["amount"] = abs(record["amount"])
        return {"cash_book.json": files.json_file(records)}
    if level in (5, 8):
        for record in records:
            record["receipt"], record["payment"] = _sides(record.pop("amount"), ".")
    return {"cash_book.csv": files.csv_file(files.table(records))}


def _sides(amount: Decimal, point: str) -> tuple[str, str]:
    shown = str(abs(amount)).replace(".", point)
    return (shown, "") if amount > 0 else ("", shown)


def _download(account: str, lines: list[Line]) -> str:
    return files.csv_file(files.table([{"account": account, **asdict(line)} for line in lines]))


def _printed(account: str, lines: list[Line]) -> bytes:
    rows = [
        f"{x.date:%d %b %Y} | {x.line} | {x.type} | {x.party} | "
        f"{abs(x.amount):,} {'CR' if x.amount > 0 else 'DR'}"
        for x in lines
    ]
    title = f"Statement of account {account} (CR is money in, DR is money out)"
    return files.pdf_file([title, *rows[:6], "Continued overleaf"], [title, *rows[6:]])
