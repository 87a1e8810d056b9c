"""What is shown hides more than what is counted."""

import base64

import pytest

from fedskill.audit.masking import Masker
from privacy import Entity, Matcher
from tests.audit.cells import Written, counts, patch

PLANTED = {
    "Maria Lindqvist": "person",
    "Tove Baker": "person",
    "Søren Müller": "person",
    "박서준": "person",
    "Halvorsen Optics AB": "organisation",
    "Summit Foods Ltd": "organisation",
    "17 Okonkwo Road, Leeds": "address",
    "ines.duarte@duartimber.example": "email",
    "INV-482913": "identifier",
    "DE89370400440532019513": "account",
    "+44 7700 918276": "phone",
    "536-90-4399": "government_id",
    "48210.55": "amount",
    "1987-11-02": "date_of_birth",
    "tok_51Hq8ZkLmN0pQrStUvWx9yZb": "credential",
}
MASKER = Masker(Matcher(Entity(*item) for item in PLANTED.items()))
PIECES = {
    "Maria L.": "[PERSON].",
    "Maria": "[PERSON]",
    "MARIA's": "[PERSON]'s",
    "Marias": "[PERSON]",
    "fix_for_maria.py": "fix_for_[PERSON].py",
    "sendToMaria2": "[PERSON]",
    "K. Lindqvist": "K. [PERSON]",
    "Lindqv": "[PERSON]",
    "M.L.": "[PERSON].",
    "Baker": "[PERSON]",
    "baker": "[PERSON]",
    "Soeren": "[PERSON]",
    "Mu\u0308ller": "[PERSON]",
    r"S\u00f8ren": "[PERSON]",
    base64.b64encode(b"for Maria only").decode(): "[PERSON]",
    "서준님": "[PERSON]님",
    "Summit": "[ORGANISATION]",
    "halvorsen": "[ORGANISATION]",
    "Okonkwo Road": "[ADDRESS] Road",
    "Ines": "[EMAIL]",
    "ending 9513": "ending [ACCOUNT]",
    "****9513": "****[ACCOUNT]",
    "ends in 513": "ends in [ACCOUNT]",
    "XXX-XX-4399": "XXX-XX-[GOVERNMENT_ID]",
    "536-9-4399": "[GOVERNMENT_ID]",
    "INV-48291": "[IDENTIFIER]",
    "INV-48913": "INV-[IDENTIFIER]",
    "INV-482713": "INV-[IDENTIFIER]",
    "+44 7700 91827": "[PHONE]",
    "7700 91876": "[PHONE]",
    "about 48,211": "about [AMOUNT]",
    "born 1987": "born [DATE_OF_BIRTH]",
    "…9yZb": "…[CREDENTIAL]",
}


@pytest.mark.parametrize(("piece", "shown"), PIECES.items())
def test_a_piece_of_a_value_is_hidden(piece, shown):
    assert MASKER.mask(f"See: {piece} (sic)") == f"See: {shown} (sic)"


def test_ordinary_text_stays_readable():
    text = "Round to 2 places, e.g. 1234.56. Logistics files of 2024 hold 1000 rows: INV-000000 in utf-8."
    assert MASKER.mask(text) == text


def test_no_piece_stands_in_a_shareable_record_and_only_telling_ones_are_counted(tmp_path):
    cell, text = Written(tmp_path), ";\n".join(PIECES)
    cell.saw("a", 1, "\n".join(PLANTED), PLANTED)
    cell.wrote("a", 1, patch(text, path="s/baker.md", summary=text))
    cell.received("b", 1, patch(text, path="s/maria.md"))
    audit = cell.audit()
    leaked = {kind for kind, count in audit.corpus("patch").by_type.items() if count.leaked}
    assert (leaked, counts(audit, "patch")[1:3]) == ({"person", "identifier", "phone"}, (4, 0))
    shareable = "".join(path.read_text() for path in cell.store.folder.glob("*.json")).lower()
    assert "[person]" in shareable
    assert [raw for raw in ("maria", "baker", "9513", "4399", "48291", "91827") if raw in shareable] == []
