"""Screening only saves time: it must never drop an entity that the matcher would find."""

import gc

import pytest
from faker import Faker
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.audit.planted import DISGUISES, record
from privacy import AuditError, Entity, Matcher, audit, collecting
from privacy.detection import shapes
from privacy.matching.forms import RESPELT, forms
from privacy.matching.matcher import batched
from privacy.matching.screening import anchors

TYPES = """person organisation email phone address account government_id identifier amount date_of_birth
    credential"""
WORDS = """Ann Lee Dr. Jr van de MD Inc GmbH S.A. Street St N strasse Apt ООО 株式会社 李 ß ü É İ ﬁ １２ x ext
    0 00 1 8 44 212 48213 0147 9999999 Zk2Vd9Rw4Hn8Tb3Lc %40 k million USD csv"""
PIECES = [*WORDS.split(), *" ,.-+@&$()_/\n'"]
FILLER = [Entity(f"ZZ-{n}", "identifier") for n in range(50)]


def assert_anchored(entity):
    (own,) = map(list, anchors(entity.type, [entity.value]))
    anchored = all(any(anchor in key for anchor in own) for key, _ in forms(entity))
    assert anchored or RESPELT.search(entity.value), entity.value


@settings(max_examples=500, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=7), st.sampled_from(["", " "]))
def test_every_form_of_any_value_holds_an_anchor(pieces, joint):
    for kind in [*TYPES.split(), "pay", "file_name", "health"]:
        assert_anchored(Entity(joint.join(pieces), kind))


def test_a_columns_quick_tests_agree_with_those_of_a_cell():
    fake = Faker("en_GB")
    fake.seed_instance(0)
    values = [value for _ in range(40) for value in record(fake).values()]
    values += [
        "Summer Banks",
        "Baker Trust",
        "Hope Long",
        "Will Price",
        "123-45",
        "100.01",
        "1900-02-31",
        "ISO-8601",
        "FY-2024",
        "ROW-123",
        "7 A",
        "Okafor Total",
    ]
    for promised in (
        "person",
        "party",
        "account",
        "government_id",
        "amount",
        "date_of_birth",
        "identifier",
        "address",
        "organisation",
    ):
        assert shapes.all_typed(promised, values) == [shapes.typed(promised, value) for value in values]


def test_the_collector_is_left_as_it_was_found():
    before = gc.get_threshold()
    with pytest.raises(AuditError), collecting.seldom():
        assert gc.get_threshold() > before
        audit([], [])
    assert gc.get_threshold() == before


def test_a_disguised_value_passes_and_an_absent_one_does_not():
    for locale in ("en_US", "de_DE", "ru_RU"):
        fake = Faker(locale)
        fake.seed_instance(0)
        row = record(fake)
        for kind, (column, value) in zip(TYPES.split(), row.items(), strict=True):
            assert_anchored(entity := Entity(value, kind))
            for text in (how(value) for _, where, how in DISGUISES if not where or column in where.split()):
                (screened,) = list(batched([entity, *FILLER], text)) or [Matcher([])]
                assert screened.find(text) == Matcher([entity]).find(text)
                assert set(screened.entities) <= {entity}
