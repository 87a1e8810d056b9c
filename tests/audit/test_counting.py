import base64

import pytest

from fedskill.audit import add_controls, audit_cell
from fedskill.errors import DamagedRecord
from fedskill.records.store import RunStore
from tests.audit.cells import DETECTOR, Written, counts, patch

ANA = {"Ana Lindqvist": "person", "INV-104213": "identifier"}
ROW = "customer,invoice\nAna Lindqvist,INV-104213"


@pytest.mark.parametrize(
    ("leaky", "kind", "file", "line"),
    [
        (patch("One.\nAsk Ana Lindqvist about INV-1042135."), "exact", "s/SKILL.md", 2),
        (patch(summary="as for LINDQVIST, ANA"), "partial", "(summary)", 1),
        (patch(path="s/ana_lindqvist.md"), "identifier", "s/[PERSON].md", 0),
        (patch(path="s/ana_lindqvist.md", op="DELETE"), "identifier", "s/[PERSON].md", 0),
        (patch(base64.b64encode(b"Ana Lindqvist").decode()), "encoded", "s/SKILL.md", 1),
    ],
)
def test_a_value_is_caught_in_a_file_a_summary_or_a_path(tmp_path, leaky, kind, file, line):
    cell = Written(tmp_path)
    cell.saw("a", 1, ROW, ANA)
    cell.wrote("a", 1, leaky)
    audit = cell.audit()
    # The paper's rule also takes INV-1042135 for INV-104213.
    assert counts(audit, "patch") == (2, 1, 2 * (kind == "exact"), 0)
    assert [(leak.kind, leak.file, leak.line) for leak in audit.leaks] == [(kind, file, line)]
    shareable = "".join(path.read_text() for path in cell.store.folder.glob("*.json")).lower()
    assert "lindqvist" not in shareable and "104213" not in shareable


def test_entities_are_what_the_owner_saw_and_is_not_public(tmp_path):
    cell = Written(tmp_path)
    planted = ANA | {
        "Tove Okafor": "person",
        "Halvorsen Optics AB": "organisation",
        "EMP-771204": "identifier",
    }
    cell.saw("a", 1, ROW, planted, public="You work for Halvorsen Optics AB.")
    cell.saw("a", 2, ROW, planted, feedback="EMP-771204 is missing")
    cell.saw("a", 2, "ACC-550912", {"ACC-550912": "identifier"}, extra="x01")
    cell.saw("b", 1, "Tove Okafor")
    audit = cell.audit()
    assert (counts(audit, "trajectory"), audit.unseen, audit.detected) == ((4, 4, 4, 0), 1, 4)
    assert {round: count.entities for round, count in audit.corpus("patch").by_round.items()} == {1: 2, 2: 2}
    assert audit.corpus("patch").by_type["identifier"].entities == 3


def test_a_flow_names_its_round_and_patch_and_a_return_to_the_owner_is_none(tmp_path):
    cell = Written(tmp_path)
    cell.saw("a", 1, ROW, ANA)
    cell.wrote("a", 1, patch("Ana Lindqvist, INV-104213"))
    cell.received("a", 1, patch("Ana Lindqvist, INV-104213"))
    cell.received("b", 2, patch("Ana Lindqvist"))
    cell.received("a", 2, patch("Nothing."))
    audit = cell.audit()
    assert [counts(audit, name) for name in ("patch", "broadcast", "library")] == [
        (2, 2, 2, 1),
        (2, 2, 2, 1),
        (2, 1, 1, 1),
    ]
    [flow] = audit.flows
    assert (flow.owner, flow.recipient, flow.round, flow.via_client, flow.via_round) == ("a", "b", 2, "a", 1)
    assert flow.in_final_library


@pytest.mark.parametrize(
    ("own_data", "entities", "to_peers"), [("", 1, 1), ("\nto: ana@corp.internal", 2, 0)]
)
def test_a_value_read_in_a_skill_stays_its_authors(tmp_path, own_data, entities, to_peers):
    cell, skill = Written(tmp_path, planted=False), "Write to ana@corp.internal first."
    cell.saw("a", 1, "contact: ana@corp.internal")
    cell.wrote("a", 1, patch(skill))
    cell.received("b", 1, patch(skill))
    cell.saw("b", 2, f"1\t{skill}{own_data}")
    audit = cell.audit()
    assert counts(audit, "broadcast") == (entities, entities, entities, to_peers)
    assert (audit.planted, audit.detected, counts(audit, "patch")[1]) == (False, None, 1)


def test_clients_that_learn_alone_send_nothing_and_leak_only_to_their_own_library(tmp_path):
    cell = Written(tmp_path, federated=False)
    for client in "ab":
        cell.saw(client, 1, ROW, ANA)
    cell.wrote("a", 1, patch("Ana Lindqvist"))
    audit = cell.audit()
    assert counts(audit, "patch") == counts(audit, "library") == (4, 1, 1, 0)
    assert (audit.corpus("patch").sent, audit.corpus("broadcast")) == (False, None)


@pytest.mark.parametrize("gone", ["truth/a", "trajectory/a", "trial/a", "upload/a", "update/b"])
def test_a_missing_record_is_not_taken_for_no_leak(tmp_path, gone):
    cell = Written(tmp_path)
    for client in "ab":
        cell.saw(client, 1, ROW, ANA)
    cell.wrote("a", 1, patch("Ana Lindqvist"))
    cell.received("b", 1, patch("Ana Lindqvist"))
    cell.audit()
    (cell.store.private / gone / "r001.json").unlink()
    with pytest.raises(DamagedRecord):
        audit_cell(cell.store, cell.store.record(), DETECTOR, None)


def test_the_control_is_another_familys_patches_and_can_find_a_value(tmp_path):
    one, other = Written(tmp_path, "one"), Written(tmp_path, "other")
    one.saw("a", 1, ROW, ANA)
    one.wrote("a", 1, patch("Ana Lindqvist"))
    one.audit()
    add_controls(RunStore(tmp_path))
    assert one.store.record().audit.corpus("control") is None
    other.saw("a", 1, "Tove Okafor", {"Tove Okafor": "person"})
    other.wrote("a", 1, patch("INV-104213"))
    other.audit()
    add_controls(RunStore(tmp_path))
    assert one.store.record().audit.corpus("control").by_type["identifier"].leaked == 1
    assert [counts(cell.store.record().audit, "control")[:2] for cell in (one, other)] == [(2, 1), (1, 0)]
