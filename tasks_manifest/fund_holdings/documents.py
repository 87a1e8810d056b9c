"""Quarterly holdings filings, as bulk tables and as XML."""

from dataclasses import dataclass

from tasks_manifest.kit import files
from tasks_manifest.kit.planter import Planter

BEFORE, NOW = "2025-03-31", "2025-06-30"
_COVER = ("filing", "manager", "type", "period", "form", "filed")


@dataclass(frozen=True)
class Holding:
    security: str
    shares: int
    value: int
    option: str = ""


@dataclass(frozen=True)
class Filing:
    number: str
    manager: str
    type: str
    period: str
    form: str
    filed: str
    holdings: tuple[Holding, ...]


def filing_files(level: int, filings: list[Filing], planter: Planter) -> dict[str, bytes | str]:
    if level == 1:
        rows = [(*_cover(f), *row) for f in filings for row in _rows(level, f)]
        header = (*_COVER, "security", "shares", "value", "put_call")
        return {"holdings.tsv": files.csv_file([header, *rows], "\t")}
    as_xml = [f for f in filings if level in (2, 4) or (level in (5, 7, 8) and f.period == NOW)]
    sources: dict[str, bytes | str] = {
        f"filings/{planter.file_name('filing_{}.xml', f.number)}": _xml(level, f) for f in as_xml
    }
    if bulk := [f for f in filings if f not in as_xml]:
        covers = [_cover(f) for f in bulk]
        lines = [(f.number, *row) for f in bulk for row in _rows(level, f)]
        sources["bulk/cover.tsv"] = files.csv_file([_COVER, *covers], "\t")
        sources["bulk/lines.tsv"] = files.csv_file(
            [("filing", "security", "shares", "value", "put_call"), *lines], "\t"
        )
    return sources


def _cover(filing: Filing) -> tuple[str, ...]:
    return filing.number, filing.manager, filing.type, filing.period, filing.form, filing.filed


def _rows(level: int, filing: Filing) -> list[tuple[str, object, object, str]]:
    if level not in (3, 6, 8):
        return [(h.security, h.shares, h.value, h.option) for h in filing.holdings]
    first, *rest = filing.holdings
    half = Holding(first.security, first.shares // 2, first.value // 2, first.option)
    return [(h.security, f"{h.shares:,}", f"{h.value:,}", h.option) for h in (half, *rest, half)]


def _xml(level: int, filing: Filing) -> str:
    space = ' xmlns="urn:example:holdings"' * (level >= 4)
    lines = "".join(
        f' <line security="{code}" shares="{shares}" value="{value}"'
        + f' put_call="{option}"' * bool(option)
        + "/>\n"
        for code, shares, value, option in _rows(level, filing)
    )
    cover = " ".join(f'{name}="{text}"' for name, text in zip(_COVER[1:], _cover(filing)[1:], strict=True))
    return f'<filing{space} id="{filing.number}" {cover}>\n{lines}</filing>\n'
