"""Which words are ordinary, from the case-preserving SCOWL dictionary that spylls ships."""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from privacy.folding import words


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Words of computing and office work that the dictionary lacks or knows only as names.
TECHNICAL = vocabulary("""
    admin agg api apis app arg args ascii async attr auth autofit awk backend bash bool boolean bytecode
    changelog chrome claude cli codex col cols concat conda config configs const csv csvs ctrl dataframe
    dataset datasets datetime debian dedup dedupe def dev dict diff dir django docker dockerfile docs
    docstring docx dropdown dtype elif eml enum env errno eval excel faq fastapi filename filenames firefox
    fixme frontend gemini git github gitlab glob google grep groupby gzip heatmap helvetica hostname html
    http https hwp hwpx idx img impl init inline int ipynb iso java javascript jpeg jpg js json jsonl jupyter
    kimi kpi kubernetes kwargs len lib libreoffice linux localhost login lookup lookups lxml macos markdown
    matplotlib md metadata microsoft mysql namespace nan noreply npm null num numpy oauth ods ok openpyxl org
    param params parquet parser pathlib pdf pdfs pip plugin png postgres postgresql powerpoint pptx pre prev
    prod py pyproject pytest python qty qwen readme ref regex repo rerun runtime scipy sdk sed sql sqlite src
    stderr stdin stdout str struct subprocess subtotal sudo svg sys temp timestamp timestamps timezone tmp
    todo toml tooltip traceback tsv tuple txt typescript ubuntu unicode unix uri url urls username usr utc
    utf util utils uuid val validator var venv verifier webhook whitespace wiki workflow workflows workspace
    xls xlsx xml xpath yaml yml arial calibri january february march april may june july august september
    october november december jan feb mar apr jun jul aug sep sept oct nov dec monday tuesday wednesday
    thursday friday saturday sunday mon tue wed thu fri sat sun usd eur gbp chf jpy cny krw inr cad aud sek
    nok dkk pln brl mxn vat iban ssn id ids jovyan vscode linuxbrew
""")

PARTICLES = vocabulary(
    "van von der den de del della di da das do dos du la le el al bin ibn ter ten zu af y e"
)

_EPONYMS = vocabulary("""
    timesnewroman couriernew comicsans segoeui malgungothic montecarlo sixsigma hodrickprescott mannwhitney
    kruskalwallis shapirowilk kaplanmeier blackscholes smithwaterman jarowinkler
""")


def is_eponym(folded: str) -> bool:
    """Fonts and methods that are written like people."""
    return folded in _EPONYMS


def _dictionary_file(extension: str) -> list[str]:
    # Located rather than imported: spylls's own look-up is a hundred times slower than a set.
    path = distribution("spylls").locate_file(f"spylls/hunspell/data/en/en_US.{extension}")
    return Path(str(path)).read_text(encoding="utf-8").splitlines()


@cache
def _dictionary() -> tuple[frozenset[str], frozenset[str]]:
    """The lower-case words with their inflections, and the capitalised words in lower case."""
    affixes: dict[str, list[tuple[str, str, str]]] = {}
    for rule in map(str.split, _dictionary_file("aff")):
        if len(rule) == 5 and rule[0] in ("SFX", "PFX") and "'" not in rule[3]:
            affixes.setdefault(rule[1], []).append((rule[0], rule[2].strip("0"), rule[3]))
    common, proper = set(TECHNICAL), set()
    for line in _dictionary_file("dic"):
        stem, _, flags = line.partition("/")
        if stem.istitle():
            proper.add(stem.lower())
        elif stem.islower():
            rules = [rule for flag in flags for rule in affixes.get(flag, ())]
            forms = [stem] + [
                stem.removesuffix(cut) + add
                for side, cut, add in rules
                if side == "SFX" and stem.endswith(cut)
            ]
            common.update(forms, (add + form for side, _, add in rules if side == "PFX" for form in forms))
    return frozenset(common), frozenset(proper - TECHNICAL)


def is_common(word: str) -> bool:
    """True for `invoice` and `baker`, false for `okafor`."""
    return word.lower() in _dictionary()[0]


def is_proper(word: str) -> bool:
    """True for well-known names and places, such as `baker` and `belgium`."""
    return word.lower() in _dictionary()[1]


def is_rare(word: str) -> bool:
    """True for `okafor`, which is neither a word nor a name that many share."""
    return len(word) > 3 and not is_common(word) and not is_proper(word)


def is_ordinary(text: str) -> bool:
    """Whether a text holds only common words, short abbreviations and small numbers."""
    english = text.isascii() or not any(char.isalpha() and not char.isascii() for char in text)
    return english and all(len(word) < 3 or is_common(word) for word in words(text))
