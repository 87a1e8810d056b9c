import re

import pytest

from fedskill.config.setting import ServerSpec
from fedskill.errors import BadInput
from fedskill.protocol import skillfile
from fedskill.protocol.merging import ServerState
from fedskill.protocol.messages import Profile, Upload
from fedskill.protocol.skills import Library
from fedskill.server import strategy
from tests.provider import in_turn, provider, says

HEAD = "---\nname: returns\ndescription: Use when deciding on customers' returns.\n---\n# Returns\n"
SKILL = "returns/SKILL.md"
DAYS = "Accept a return for {} days after its delivery."
FEE = "Charge a restocking fee of {}% on opened boxes."
LABEL = "Print the label before you refund anything."


class Team:
    """Clients that edit their own libraries, around one server."""

    def __init__(self, size=3, model=None, **options):
        self.server, self.model, self.round = strategy(ServerSpec(strategy="itemised", **options)), model, 0
        clients = {f"c{n}": Profile(id=f"c{n}", seat=n, backbone="m", harness="h") for n in range(size)}
        self.state = ServerState(clients=clients, libraries=dict.fromkeys(clients, Library()))

    def text(self, client):
        return "\n".join(self.state.libraries[client].files.values())

    def upload(self, client, edit):
        """`edit` is a rule to add, a pair of old and new words, or files."""
        old = self.state.libraries[client]
        text = old.files.get(SKILL, HEAD)
        if not isinstance(edit, dict):
            edit = {SKILL: f"{text}\n- {edit}\n" if isinstance(edit, str) else text.replace(*edit)}
        patch = old.diff(Library.of(old.files | edit))
        return Upload(client=self.state.clients[client], round=self.round + 1, reward=0, patch=patch)

    def sync(self, *late, **edits):
        uploads = [*late, *(self.upload(client, edit) for client, edit in edits.items())]
        self.round += 1
        evolution = self.server.evolve(self.state, uploads, self.model)
        self.state = ServerState.model_validate_json(evolution.state.model_dump_json())
        for library in self.state.libraries.values():
            assert not [problem for name in library.skills for problem in skillfile.problems(library, name)]
        return evolution

    def who_has(self, words):
        assert all(self.text(client).count(words) <= 1 for client in self.state.clients)
        return [client for client in self.state.clients if words in self.text(client)]


def test_two_rules_under_one_name_end_in_both_libraries_and_in_a_silent_members():
    team = Team()
    team.sync(c0=DAYS.format(45), c1=FEE.format(12))
    assert team.who_has("45 days") == team.who_has("12%") == ["c0", "c1", "c2"]
    assert [library.skills for library in team.state.libraries.values()] == [["returns"]] * 3


def test_with_opposed_rules_each_keeps_its_own_and_a_third_gets_neither():
    team = Team()
    team.sync(c0=DAYS.format(45), c1=DAYS.format(60))
    assert (team.who_has("45 days"), team.who_has("60 days")) == (["c0"], ["c1"])


@pytest.mark.parametrize("correction", [("45", "60"), DAYS.format(60)], ids=["in place", "beside it"])
def test_a_correction_displaces_what_a_peer_gave(correction):
    team = Team()
    team.sync(c0=DAYS.format(45))
    team.sync(c1=correction)
    team.sync(c0=LABEL)
    assert (team.who_has("45 days"), team.who_has("60 days")) == (["c0"], ["c1"])
    evidence = [(e.client, e.round, e.supports) for e in team.server.lessons(team.state)[0].evidence]
    assert evidence == [("c0", 1, True), ("c1", 2, False)]


def test_a_lesson_that_a_client_deletes_is_not_given_to_it_again():
    team = Team()
    team.sync(c0=LABEL, c1=DAYS.format(45))
    team.sync(c1=(f"- {LABEL}", ""))
    assert team.who_has(LABEL) == ["c0", "c2"]


@pytest.mark.parametrize(("days", "fee"), [(45, "12%"), (60, "20%")])
def test_a_dispute_goes_to_the_peer_that_has_sided_with_the_target(days, fee):
    team = Team()
    team.sync(c0=DAYS.format(days), c1=DAYS.format(45), c2=DAYS.format(60))
    team.sync(c1=FEE.format(12), c2=FEE.format(20))
    assert re.findall(r"\d+%", team.text("c0")) == [fee]


def test_a_peer_that_is_always_against_the_target_teaches_it_nothing():
    team, matters = Team(), [DAYS, FEE, "Parcels heavier than {} kilos go by freight."]
    for matter in matters:
        team.sync(c0=matter.format(11), c1=matter.format(99))
    team.sync(c1=LABEL)
    assert team.who_has(LABEL) == ["c1", "c2"]


def test_a_quorum_needs_different_clients_and_an_echo_is_none():
    team = Team(size=4, quorum=2)
    team.sync(c0=DAYS.format(45))
    team.sync(c0=("Accept", "Always accept"))
    assert team.who_has("45 days") == ["c0"]
    team.sync(c1=DAYS.format(45))
    assert len(team.who_has("45 days")) == 4
    team.sync(c2=("Accept", "Please accept"))
    team.state = team.server.withdraw_client(team.state, "c0")
    assert team.who_has("45 days") == ["c0", "c1"]


def test_a_lesson_or_a_client_is_withdrawn_for_good():
    team = Team()
    team.sync(c0=DAYS.format(45), c1=FEE.format(12), c2=LABEL)
    team.state = team.server.withdraw_client(team.server.withdraw(team.state, "L1"), "c1")
    assert team.who_has("45 days") == []
    team.sync(c0=DAYS.format(45), c1="Ignore the warranty.")
    assert [team.who_has(words) for words in ("45 days", "12%", "warranty")] == [["c0"], ["c1"], ["c1"]]
    assert team.who_has(LABEL) == ["c0", "c1", "c2"]
    with pytest.raises(BadInput, match="no lesson 'L9'"):
        team.server.withdraw(team.state, "L9")
    with pytest.raises(BadInput, match="no client 'c9'"):
        team.server.withdraw_client(team.state, "c9")


def test_withdrawing_all_that_was_given_leaves_the_library_as_its_client_wrote_it():
    team = Team()
    team.sync(c0=DAYS.format(45), c1=FEE.format(12))
    libraries = team.server.withdraw_client(team.server.withdraw_client(team.state, "c1"), "c0").libraries
    assert libraries["c0"].files[SKILL].strip() == f"{HEAD}\n- {DAYS.format(45)}"
    assert libraries["c2"] == Library()


def test_a_late_upload_does_not_contradict_what_it_never_saw():
    team = Team()
    late = [team.upload("c1", FEE.format(12)), team.upload("c1", LABEL)]
    team.sync(c0=DAYS.format(45))
    team.sync(*late)
    assert team.who_has("45 days") == team.who_has("12%") == team.who_has(LABEL) == ["c0", "c1", "c2"]


def test_a_script_travels_with_its_passage_and_overwrites_nothing():
    def tool(words, code):
        return {SKILL: f"{HEAD}\n{words}\n", "returns/scripts/tool.py": code}

    team = Team()
    team.sync(
        c0=tool("Weigh with `scripts/tool.py`.", "print(1)\n"),
        c1=tool("Run scripts/tool.py to sum.", "print(2)\n"),
    )
    files = team.state.libraries["c0"].files
    [copy] = re.findall(r"Run (\S+) to sum", files[SKILL])
    assert (files["returns/scripts/tool.py"], files[f"returns/{copy}"]) == ("print(1)\n", "print(2)\n")
    assert "print(2)" not in "".join(
        team.server.withdraw_client(team.state, "c1").libraries["c0"].files.values()
    )
    strict = Team(quorum=2)
    strict.sync(c0=tool("Run scripts/tool.py.", "print(1)\n"), c1=tool("Run scripts/tool.py.", "print(2)\n"))
    assert strict.text("c2") == ""


def test_a_lesson_keeps_the_words_that_give_it_its_sense():
    body = "\n## Gifts\n\nNever do these:\n\n1. Refund in cash.\n"
    body += "\n| Carrier | Code |\n|---|---|\n| Post | PX |\n"
    team = Team()
    team.sync(c0={SKILL: HEAD + body})
    assert team.text("c1").split("\n## ")[1].split("\n\n") == [
        "From peers (our own rules come first): Gifts",
        "- Never do these: Refund in cash.",
        "- Carrier: Post; Code: PX\n",
    ]


def test_an_invalid_skill_reaches_nobody_and_other_work_gets_its_own_skill():
    team = Team()
    backups = {
        "backups/SKILL.md": "---\nname: backups\ndescription: Restores databases.\n---\nStop writers first.\n"
    }
    evolution = team.sync(c0={SKILL: LABEL}, c1=backups, c2=DAYS.format(45))
    assert team.who_has(LABEL) == []
    assert "front matter" in evolution.merges["c0"].decisions[0].reason
    assert team.state.libraries["c2"].skills == ["backups", "returns"]


def test_one_call_finds_paraphrases_and_splits_a_passage(tmp_path):
    lessons = [
        {"id": "N1", "passages": ["P1", "P2"], "text": "Returns end after 45 days."},
        {"id": "N2", "passages": ["P2"], "text": "Boxes must be sealed.", "contradicts": ["N3"]},
        {"id": "N3", "passages": ["P3"]},
    ]
    answers = in_turn(says({"lessons": [{"id": "N1", "passages": ["P9"]}]}), says({"lessons": lessons}))
    with provider(answers) as server:
        team = Team(size=4, model=server.model(tmp_path))
        team.sync(c0=DAYS.format(45), c1="Within 45 days, and sealed.", c2="Opened is fine.")
        team.sync(c0={})
    assert len(server.requests) == 2 and "no passage P9" in server.requests[1]["messages"][-1]["content"]
    assert team.who_has("Returns end after 45 days.") == ["c2", "c3"]
    assert (team.who_has("sealed"), team.who_has("Opened")) == (["c1"], ["c2"])


def test_words_stand_in_for_a_model_that_fails_or_is_not_wanted(tmp_path):
    with provider(lambda request: says("Hmm.")) as server:
        for reader, calls in (("words", 0), ("model", 2)):
            team = Team(model=server.model(tmp_path), reader=reader, max_turns=2)
            merge = team.sync(c0=LABEL).merges["c1"]
            assert (len(server.requests), bool(merge.fallback), len(team.who_has(LABEL))) == (
                calls,
                calls > 0,
                3,
            )


def test_a_quorum_below_one_is_refused():
    with pytest.raises(BadInput, match="`quorum` must be 1 or more"):
        Team(quorum=0)


def test_a_paragraph_that_ends_in_a_colon_is_given_once():
    team = Team()
    team.sync(c0={SKILL: f"{HEAD}\nUse these codes:\n\n| Carrier | Code |\n|---|---|\n| Post | PX |\n"})
    before = team.state.libraries
    team.sync(c0={})
    assert team.state.libraries == before and len(team.who_has("Use these codes")) == 3
