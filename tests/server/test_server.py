import json

import pytest

from fedskill.config.setting import ServerSpec
from fedskill.protocol import skillfile
from fedskill.protocol.merging import Evolution
from fedskill.protocol.messages import Profile, Upload
from fedskill.protocol.skills import Change, Library, Patch
from fedskill.records.store import CellStore
from fedskill.server import reward_weighted, strategy
from fedskill.server.server import Server
from tests.provider import in_turn, provider, says

MEMORY = {
    "matrix": [{"kind": "paying", "client": "c0", "state": "broken", "evidence": "round 1"}],
    "findings": "Seen.",
}


def skill(name, body="Do it."):
    return {f"{name}/SKILL.md": f"---\nname: {name}\ndescription: About {name}.\n---\n{body}\n"}


def upload(seat, files, reward=1.0, round=1, deleted=()):
    changes = [Change(op="ADD", path=path, content=text) for path, text in files.items()]
    changes += [Change(op="DELETE", path=path) for path in deleted]
    client = Profile(id=f"c{seat}", seat=seat, backbone=f"m{seat % 3}", harness="h")
    return Upload(client=client, round=round, reward=reward, patch=Patch(changes=tuple(changes)))


def plan(*decisions, **more):
    return says({"decisions": [{"reason": "Because.", **decision} for decision in decisions], **more})


def absorb(source, **more):
    return {"action": "absorb", "source": source, **more}


def sync(tmp_path, rounds, *plans, **spec):
    """The last sync's result and updates, and all requests for plans."""
    planning = plans[0] if callable(plans[0]) else in_turn(*plans)

    def is_memory(request):
        return '"title": "SharedMemory"' in request["messages"][0]["content"]

    with provider(lambda request: says(MEMORY) if is_memory(request) else planning(request)) as model:
        server = Server(strategy(ServerSpec(**spec)), model.model(tmp_path).models, CellStore(tmp_path), 0)
        updates = [server.sync(number, uploads) for number, uploads in enumerate(rounds, 1)]
    evolution = server.store.get(f"evolution/server/r{len(rounds):03d}", Evolution)
    return (
        evolution,
        updates[-1],
        [request["messages"] for request in model.requests if not is_memory(request)],
    )


def test_an_ordinary_round_costs_one_call_and_one_per_client(tmp_path):
    uploads = [upload(seat, skill(f"s{seat}") | {f"s{seat}/scripts/a.py": "x = 1\n"}) for seat in range(3)]
    evolution, updates, _ = sync(tmp_path, [uploads], plan(absorb("P1")))
    assert evolution.usage.calls == 4
    assert [update.patch.written for update in updates] == [sent.patch.written for sent in uploads]
    decisions = [(d.action, d.source, d.reward, d.path) for d in evolution.merges["c1"].decisions]
    assert decisions == [("absorb", "c1", 1, "s1"), ("drop", "c2", 1, "s2"), ("drop", "c0", 1, "s0")]


def test_memories_and_the_matrix_come_back_next_round(tmp_path):
    rounds = [[upload(0, skill("a"))], [upload(0, {}, round=2)]]
    notes = "\n".join(f"note {n}" for n in range(100))
    evolution, [update], requests = sync(tmp_path, rounds, plan(absorb("P1"), memory=notes), plan())
    shown = requests[1][1]["content"]
    assert all(
        text in shown for text in ("note 99", "paying | c0 | broken | round 1", "Seen.", "library:a/SKILL.md")
    )
    assert len(evolution.state.memories["c0"].splitlines()) == 80
    assert update.patch.changes == ()


def test_refactor_merges_twins_and_a_renamed_skill_stays_valid(tmp_path):
    rounds = [[upload(0, skill("a") | skill("b"))], [upload(0, skill("c"), round=2)]]
    merge = {
        "action": "refactor",
        "path": "a/SKILL.md",
        "content": skill("a", "Both.")["a/SKILL.md"],
        "remove": ["b"],
    }
    evolution, [update], _ = sync(tmp_path, rounds, plan(absorb("P1")), plan(merge, absorb("P1:c", path="d")))
    library = evolution.state.libraries["c0"]
    assert [(change.op, change.path) for change in update.patch.changes] == [
        ("DELETE", "b/SKILL.md"),
        ("EDIT", "a/SKILL.md"),
        ("ADD", "d/SKILL.md"),
    ]
    assert skillfile.problems(library, "d") == []


def test_a_peers_library_is_read_on_demand(tmp_path):
    rounds = [[upload(0, {}), upload(1, skill("a", "Hidden."))], [upload(0, {}, round=2)]]

    def answer(request):
        shown = json.dumps(request["messages"])
        if "L1:a - " not in shown:
            return plan(absorb("P1")) if "P1:a" in shown else plan()
        return plan(absorb("L1:a")) if "Hidden." in shown else plan(read=["L1:a"])

    _, updates, requests = sync(tmp_path, rounds, answer)
    assert [update.patch.written for update in updates] == [skill("a", "Hidden."), {}]
    assert len(requests) == 5


@pytest.mark.parametrize(
    ("bad", "told"),
    [
        (absorb("P9"), "nothing at 'P9'"),
        ({"action": "repair", "path": "../../x", "content": "x"}, "not a plain relative path"),
        ({"action": "repair", "path": "a/SKILL.md", "content": "# Bare"}, "silently drop"),
        (absorb("P1"), "merge near-twins"),
    ],
)
def test_validation_is_fed_back(tmp_path, bad, told):
    uploads = [upload(0, skill("a") | skill("b"))]
    evolution, _, requests = sync(tmp_path, [uploads], plan(bad), plan(absorb("P1:a")), max_skills=1)
    assert told in requests[1][-1]["content"]
    assert (evolution.state.libraries["c0"].skills, evolution.merges["c0"].fallback) == (["a"], "")


def test_the_server_is_told_of_a_skill_that_a_cli_would_drop_and_repairs_it(tmp_path):
    repair = {"action": "repair", "source": "P1:a", "path": "a/SKILL.md", "content": skill("a")["a/SKILL.md"]}
    _, [update], requests = sync(tmp_path, [[upload(0, {"a/SKILL.md": "Do it."})]], plan(repair))
    assert "an agent CLI would silently drop this skill" in requests[0][1]["content"]
    assert update.patch.written == skill("a")


def test_the_loop_is_bounded_and_its_fallback_recorded(tmp_path):
    uploads = [upload(0, skill("a") | {"b/SKILL.md": "broken"})]
    evolution, [update], requests = sync(tmp_path, [uploads], says("Hmm."), max_turns=3)
    assert (len(requests), evolution.merges["c0"].fallback) == (3, "no valid plan in 3 turns")
    assert update.patch.written == skill("a")


def test_a_user_can_replace_the_procedure(tmp_path):
    procedures = {"evolve-library": "---\nname: mine\n---\nTrust {{ nobody }}."}
    _, _, requests = sync(tmp_path, [[upload(0, skill("a"))]], plan(), procedures=procedures)
    assert requests[0][0]["content"].startswith("Trust {{ nobody }}.\n")


def test_the_global_variant_sends_everyone_one_library(tmp_path):
    uploads = [upload(seat, skill(f"s{seat}"), reward=seat / 2) for seat in range(3)]
    evolution, updates, _ = sync(tmp_path, [uploads], plan(absorb("P1")), strategy="global")
    assert evolution.usage.calls == 2
    assert [update.patch.written for update in updates] == [skill("s2")] * 3


def test_a_merge_is_shown_only_the_best_peers_however_many_there_are(tmp_path):
    uploads = [upload(seat, skill(f"s{seat}", "x" * 90_000), reward=seat in (7, 20)) for seat in range(30)]
    _, _, requests = sync(tmp_path, [uploads], plan())
    for _, shown in requests:
        assert len(shown["content"]) < 48_100
        assert shown["content"].count("<proposal ") == 3
        assert "s7/SKILL.md" in shown["content"] and "s20/SKILL.md" in shown["content"]


def test_the_merge_without_a_model_prefers_reward_then_upsert_then_the_lower_seat():
    uploads = [
        upload(2, skill("a", "two") | skill("b", "two") | skill("c", "two")),
        upload(1, skill("c", "one"), deleted=["b/SKILL.md", "d/SKILL.md"]),
        upload(0, skill("a", "zero") | skill("d", "zero"), reward=0.5),
    ]
    merged, decisions = reward_weighted.merge(Library(files=skill("b") | skill("d")), uploads)
    assert merged.files == skill("a", "two") | skill("b", "two") | skill("c", "one")
    assert sorted(decision.action for decision in decisions) == ["absorb"] * 4 + ["drop"] * 4
