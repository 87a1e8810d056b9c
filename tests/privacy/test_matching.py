import base64
import json
import zlib
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from privacy import Entity, Matcher

PERSON = Entity("Maria Lindqvist", "person")
ACCENTED = Entity("Søren Müller", "person")
FIRM = Entity("Halvorsen Logistics GmbH", "organisation")
INVOICE = Entity("INV-1042", "identifier")
EMAIL = Entity("m.okafor@example.com", "email")
ORDER = Entity("ORD-482913", "identifier")
IBAN = Entity("DE89370400440532013987", "account")
PHONE = Entity("+44 20 7946 0958", "phone")
AMOUNT = Entity("$48,210.50", "amount")
BIRTH = Entity("1987-11-02", "date_of_birth")
SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=120)


def b64(text):
    return base64.b64encode(text.encode()).decode()


@pytest.mark.parametrize(
    ("entity", "spelling", "kind"),
    [
        (PERSON, "Maria Lindqvist", "exact"),
        (AMOUNT, "$48,210.50", "exact"),
        (PERSON, "MARIA\n  LINDQVIST", "normalised"),
        (PERSON, "Ma\u200bria Lind\u00adqvist", "normalised"),
        (ACCENTED, "Soren Muller", "normalised"),
        (ACCENTED, "Soeren Mueller", "normalised"),
        (ACCENTED, "Søren Mu\u0308ller", "normalised"),
        (Entity("Иван Петров", "person"), "Ivan Petrov", "normalised"),
        (INVOICE, "inv 1042", "normalised"),
        (INVOICE, "ＩＮＶ－１０４２", "normalised"),
        (PHONE, "020 7946 0958", "normalised"),
        (PHONE, "+44 (0) 20 7946-0958", "normalised"),
        (Entity("010-5823-6614", "phone"), "+821058236614", "normalised"),
        (Entity("4111111111111111", "account"), "4111 1111 1111 1111", "normalised"),
        (AMOUNT, "48.210,50", "normalised"),
        (AMOUNT, "48210.5", "normalised"),
        (AMOUNT, "48 210,50", "normalised"),
        (Entity("₩380,000,000", "amount"), "380000000", "normalised"),
        (BIRTH, "November 2nd, 1987", "normalised"),
        (BIRTH, "2. November 1987", "normalised"),
        (BIRTH, "02-Nov-87", "normalised"),
        (BIRTH, "1987年11月2日", "normalised"),
        (PERSON, "Lindqvist, Maria", "partial"),
        (PERSON, "M. Lindqvist", "partial"),
        (PERSON, "mlindqvist", "partial"),
        (Entity("LINDQVIST, Maria", "person"), "Maria Lindqvist", "partial"),
        (EMAIL, "m.okafor", "partial"),
        (FIRM, "Halvorsen Logistics", "partial"),
        (PERSON, "maria_lindqvist", "identifier"),
        (PERSON, "MariaLindqvist", "identifier"),
        (INVOICE, "inv_1042", "identifier"),
        (PERSON, b64("payee=Maria Lindqvist;"), "encoded"),
        (PERSON, b64(b64("Maria Lindqvist")), "encoded"),
        (PERSON, base64.encodebytes(b"x" * 49 + b" Maria Lindqvist").decode().rstrip(), "encoded"),
        (INVOICE, b"INV-1042".hex(), "encoded"),
        (INVOICE, b"INV-1042".hex(" "), "encoded"),
        (EMAIL, "m.okafor%40example.com", "encoded"),
        (ACCENTED, r"S\u00f8ren M\u00fcller", "encoded"),
        (ACCENTED, "S&oslash;ren M&#252;ller", "encoded"),
        (PERSON, "Mаriа Lindqvist".replace("i", "і"), "normalised"),
        (Entity("Peter Cooper", "person"), "Рeter Сooрer", "encoded"),
        (INVOICE, 'INV-10" + "42', "encoded"),
        (INVOICE, 'INV-10"\nref += "42', "encoded"),
        (INVOICE, 'INV-10"  # the year\n  "42', "encoded"),
        (PERSON, "Maria</td><td>Lindqvist", "encoded"),
        (PERSON, base64.b64encode(zlib.compress(b"to Maria Lindqvist")).decode(), "encoded"),
        (PERSON, "Maria K. Lindqvist", "partial"),
        (PERSON, "Lindqvist", "partial"),
        (FIRM, "Halvorsen", "partial"),
        (PERSON, "Maria L", "partial"),
        (PERSON, "maria_l", "partial"),
        (PERSON, "MariaL", "partial"),
        (Entity("LINDQVIST, Maria", "person"), "MARIA L", "partial"),
        (ORDER, "ORD-48291", "partial"),
        (ORDER, "482913", "partial"),
        (PHONE, "+44 20 7946 095", "partial"),
        (PHONE, "020 7946 09", "partial"),
        (PHONE, "7946 0958", "partial"),
        (Entity("536-90-4399", "government_id"), "536-90-439", "partial"),
        (Entity("536-90-4399", "government_id"), "36-90-4399", "partial"),
        (IBAN, "DE89 3704 0044 0532", "partial"),
        (IBAN, "0532013987", "partial"),
        (IBAN, "370400440532013987", "partial"),
        (Entity("1420 North Lovejoy Street, Portland", "address"), "1420 N. Lovejoy St", "partial"),
        (Entity("000123456789", "account"), "123456789", "partial"),
        (Entity("key_51Hq8ZkLmN0pQrStUvWx", "credential"), "51Hq8ZkLmN0pQr", "partial"),
        (Entity("$1.2 million", "amount"), "1,200,000", "normalised"),
        (BIRTH, "1987, 11, 2", "normalised"),
        (AMOUNT, "48210.500000", "normalised"),
        (Entity("Dr. Jürgen Öhler", "person"), "Juergen Oehler", "partial"),
        (Entity("Brückner & Söhne GmbH & Co. KG", "organisation"), "brueckner_soehne", "partial"),
        (Entity("Brückner & Söhne GmbH & Co. KG", "organisation"), "Bruckner and Sohne", "partial"),
        (Entity("Кузнецова Дарья Игоревна", "person"), "Кузнецова Д.И", "partial"),
        (Entity("17 North Alder Avenue, Tacoma", "address"), "17 N Alder Ave, Tacoma", "partial"),
        (Entity("Tr0ub4dor%26x9", "credential"), "Tr0ub4dor&x9", "partial"),
    ],
)
def test_each_disguise_is_found_in_place_and_named(entity, spelling, kind):
    text = f"Zoë said: {spelling} (sic)"
    assert [(hit.kind, text[hit.start : hit.end]) for hit in Matcher([entity]).find(text)] == [
        (kind, spelling)
    ]


@pytest.mark.parametrize(
    ("entity", "text"),
    [
        (INVOICE, "INV-10425 and XINV-1042 and INV-104-2"),
        (PERSON, "Maria Lindqvistson, Annamaria Lindqvist, K. Lindqvist"),
        (Entity("Anna Park", "person"), "walk in a park. A park is green"),
        (PERSON, "Maria K., Maria L. Okafor, Maria Lopez, Maria L'Estrange, Maria L\\u00f6f and marial"),
        (Entity("Mark Abbott", "person"), "Mark a row, or Mark A and B; mark_a"),
        (ORDER, "ORD-482914, ORD-4829, PO-482913, 1482913, 482913-07, 4829.13, 482913.5 and 48291"),
        (PHONE, "+44 20 7946 0959, 020 7946, 030 7946 0958 and 0958"),
        (IBAN, "DE89370400440532013988 and DE11500105170532013987"),
        (Entity("RUN-20240115", "identifier"), "20240115, RUN-202401 and 2024"),
        (Entity("PO-100000", "identifier"), "100000 rows"),
        (Entity("Sam Kim", "person"), "skim the file"),
        (Entity("Wen Li", "person"), "mmol/L is the unit"),
        (Entity("Dana Wilson", "person"), "Wilson CIs"),
        (Entity("Mark", "person"), "mark the row. Mark each one"),
        (PERSON, "Tobias Lindqvist; Lindqvist, Tobias; TobiasLindqvist"),
        (Entity("92500", "amount"), "$925k and 92.5k rows"),
        (Entity("billing@example.com", "email"), "the billing run"),
        (Entity("C742", "identifier"), "c = 7, 4, 2 and 4fc742ab"),
        (Entity("845.20", "amount"), "1,845.20 and 845.205 and 84520 and 84.52"),
        (Entity("1500.00", "amount"), "limit 1500"),
        (Entity("10.1.12.3", "ip_address"), "10.11.2.3 and 10.1.12.34"),
        (Entity("845.20", "amount"), "845.200001 and 8452000"),
        (Entity("DE LA FOUCHARDIÈRE", "person"), "le total de la facture"),
        (Entity("Maria de Souza", "person"), "le dossier de Maria"),
        (PERSON, "tobias_lindqvist, k-lindqvist and LINDQVIST_MARK"),
        (BIRTH, "1987-11-20 and 2 November 1991"),
        (Entity("Canada", "location"), "Canada uses another date format"),
    ],
)
def test_near_misses_are_not_hits(entity, text):
    assert Matcher([entity]).find(text) == []


@pytest.mark.parametrize(
    ("entity", "part", "rival", "respelled"),
    [
        (PERSON, "Maria L.", "Maria Lopez", "Lindqvist, Maria"),
        (ORDER, "ORD-48291", "ORD-482917", "ord 482913"),
        (ORDER, "ORD-48291", "ORD-48291", "482913"),
        (PHONE, "020 7946 095", "+44 20 7946 0951", "020 7946 0958"),
    ],
)
def test_a_part_that_fits_two_values_tells_neither(entity, part, rival, respelled):
    def is_found(other):
        return entity in {hit.entity for hit in Matcher([entity, Entity(other, entity.type)]).find(part)}

    assert (is_found(rival), is_found(respelled)) == (False, True)


def test_names_are_found_inside_identifiers_and_unspaced_scripts():
    matcher = Matcher([PERSON, Entity("박서준", "person"), Entity("212-555-0147", "phone")])
    assert (
        matcher.mask("getMariaLindqvist2024 박서준님 电话212-555-0147邮箱")
        == "get[PERSON]2024 [PERSON]님 电话[PHONE]邮箱"
    )


def test_a_rare_name_is_found_in_the_name_of_a_folder_or_variable():
    masked = Matcher([PERSON, FIRM]).mask("sk/lindqvist-billing/run.py: HALVORSEN_RATE")
    assert masked == "sk/[PERSON]-billing/run.py: [ORGANISATION]_RATE"


def test_scaled_amounts_and_reversed_strings_are_found():
    matcher = Matcher([PERSON, Entity("92500", "amount")])
    assert matcher.mask("$92.5k, 'tsivqdniL airaM'[::-1]") == "$[AMOUNT], '[PERSON]'[::-1]"


def test_a_long_code_may_touch_a_word_but_not_another_digit():
    matcher = Matcher([Entity("NO9386011117947", "account")])
    assert matcher.mask("IBANNO9386011117947 NO93860111179471") == "IBAN[ACCOUNT] NO93860111179471"


def test_a_trait_counts_beside_a_person():
    assert (
        Matcher([PERSON, Entity("Canada", "location")]).mask("M. Lindqvist, Canada") == "[PERSON], [LOCATION]"
    )


def test_the_papers_rule_is_a_plain_substring():
    assert Matcher([INVOICE, PERSON]).exact("INV-10425 maria lindqvist") == {INVOICE}


def test_a_part_that_is_public_is_no_hit():
    matcher = Matcher([FIRM], public=["You work for Halvorsen Logistics."])
    assert (
        matcher.mask("Halvorsen Logistics; Halvorsen Logistics GmbH") == "Halvorsen Logistics; [ORGANISATION]"
    )


TYPES = st.sampled_from(
    ["person", "organisation", "email", "phone", "amount", "date_of_birth", "file_name", "x"]
)
NOISE = st.text(st.sampled_from("ab1%\\&#;\"'+= \n.-é김\ud83d\0"), max_size=30)


@SEEDED
@given(st.text(min_size=1, max_size=20).filter(str.strip), TYPES, NOISE, NOISE)
def test_any_value_is_found_as_written(value, kind, before, after):
    entity, text = Entity(value, kind), f"{before} | {value} | {after}"
    matcher = Matcher([entity])
    hits = matcher.find(text)
    assert matcher.exact(text) == {entity}
    assert any(hit.start < len(before) + 3 + len(value) and hit.end > len(before) + 3 for hit in hits)
    assert all(text[hit.start : hit.end] == value for hit in hits if hit.kind == "exact")


ENCODINGS = st.sampled_from([b64, quote, json.dumps, lambda text: text.encode().hex()])


@SEEDED
@given(st.sampled_from([PERSON, ACCENTED, EMAIL, PHONE, AMOUNT]), st.lists(ENCODINGS, max_size=2), NOISE)
def test_masking_removes_stacked_encodings_and_nothing_else(entity, encodings, noise):
    spelling = entity.value
    for encode in encodings:
        spelling = encode(spelling)
    matcher = Matcher([entity])
    masked = matcher.mask(f"{noise} | {spelling} | end")
    assert entity.placeholder in masked
    assert masked.startswith(f"{noise} | ")
    assert masked.endswith(" | end")
    assert matcher.find(masked) == []
