import json

import pytest

import tasks_manifest
from fedskill.config.setting import ServerSpec
from fedskill.protocol import skillfile
from fedskill.protocol.merging import Evolution
from fedskill.protocol.messages import Profile, Upload
from fedskill.protocol.skills import Change, Library, Patch
from fedskill.records.store import CellStore
from fedskill.server import memory, reward_weighted, strategy
from fedskill.server.server import Server
from fedskill.simulated import notes
from tasks_manifest.kit.practice import Ruling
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


def sync(tmp_path, rounds, *plans, tokens=8192, **spec):
    """The last sync's result and updates, and all requests for plans."""
    planning = plans[0] if callable(plans[0]) else in_turn(*plans)

    def is_memory(request):
        return '"title": "SharedMemory"' in request["messages"][0]["content"]

    with provider(lambda request: says(MEMORY) if is_memory(request) else planning(request)) as model:
        server = Server(
            strategy(ServerSpec(**spec)),
            model.model(tmp_path, max_output_tokens=tokens).models,
            CellStore(tmp_path),
            0,
        )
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
    lines = "\n".join(f"note {n}" for n in range(100))
    evolution, [update], requests = sync(tmp_path, rounds, plan(absorb("P1"), memory=lines), plan())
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


DAYS, FEE = "- Accept a return for {} days after delivery.", "- Charge 12% on opened boxes."


def knowing(own, peers):
    """The target, c0, has one rule, and then a peer proposes another under the same name."""
    first = upload(0, skill("a", own) | {"a/references/codes.md": "PX is the post.\n"})
    return [[first], [upload(1, skill("a", peers), round=2)]]


def for_the_target(*plans):
    answer = in_turn(plan(), *plans)
    return lambda request: answer(request) if '<target client="c0"' in str(request["messages"]) else plan()


def test_a_plan_that_silently_loses_a_rule_is_sent_back_and_then_keeps_both(tmp_path):
    both = skill("a", f"{DAYS.format(45)}\n{FEE}")["a/SKILL.md"]
    joined = {"action": "repair", "source": "P1", "path": "a/SKILL.md", "content": both}
    answer = for_the_target(plan(absorb("P1")), plan(joined))
    evolution, _, requests = sync(tmp_path, knowing(DAYS.format(45), FEE), answer)
    [sent_back] = [messages for messages in requests if len(messages) > 2]
    assert "Same name: P1:a lacks 2 passage(s) of library:a" in sent_back[1]["content"]
    assert "a/SKILL.md: Accept a return for 45 days" in sent_back[-1]["content"]
    files = evolution.state.libraries["c0"].files
    assert files == {"a/SKILL.md": both, "a/references/codes.md": "PX is the post.\n"}


@pytest.mark.parametrize(
    ("gives_up", "days"), [([], 45), (["the"], 45), (["Accept a return for"], 60), (["a/SKILL.md"], 60)]
)
def test_an_opposed_rule_replaces_the_targets_only_if_the_plan_says_so(tmp_path, gives_up, days):
    answer = for_the_target(plan(absorb("P1"), gives_up=gives_up))
    evolution, _, requests = sync(tmp_path, knowing(DAYS.format(45), DAYS.format(60)), answer)
    assert "May conflict: library says «Accept a return for 45" in str(requests)
    assert evolution.state.libraries["c0"].files["a/SKILL.md"] == skill("a", DAYS.format(days))["a/SKILL.md"]
    merge = evolution.merges["c0"]
    assert bool(merge.fallback) == (days == 45)
    assert any("45 days" in decision.reason for decision in merge.decisions) == (days == 60)


def test_what_the_target_has_just_learnt_is_its_own_too_unless_it_is_dropped_by_name(tmp_path):
    uploads = [upload(0, skill("a", FEE), reward=0), upload(1, skill("a", DAYS.format(45)))]
    plans = [plan(absorb("P2")), plan({"action": "drop", "source": "P1"}, absorb("P2"))]
    answer = in_turn(*plans)
    evolution, _, requests = sync(
        tmp_path,
        [uploads],
        lambda request: answer(request) if 'target client="c0"' in str(request) else plan(),
    )
    assert "a/SKILL.md: Charge 12%" in str(requests)
    assert evolution.state.libraries["c0"].files == skill("a", DAYS.format(45))


def test_files_that_fit_are_shown_whole_with_their_diffs_to_the_merge_and_the_memory(tmp_path):
    long = "\n".join(f"- Rule {n} is to be kept." for n in range(600))
    rounds = [[upload(0, skill("a", long))], [upload(0, skill("a", f"{long}\n{FEE}"), round=2)]]
    evolution, _, requests = sync(tmp_path, rounds, plan())
    shown = requests[1][1]["content"]
    assert shown.count(long) == 2 and f'<diff path="a/SKILL.md">\n+{FEE}\n</diff>' in shown
    calls = []
    with provider(lambda request: calls.append(request) or says(MEMORY)) as model:
        memory.update(
            ServerSpec(), evolution.state, [upload(0, skill("a", long))], model.model(tmp_path / "m")
        )
    assert f" a/SKILL.md\n-{FEE}" in calls[0]["messages"][1]["content"]


def test_a_model_with_short_replies_only_chooses_among_harmless_proposals(tmp_path):
    uploads = [upload(0, skill("a", FEE)), upload(1, skill("a", DAYS.format(45))), upload(2, skill("b"))]
    _, updates, requests = sync(tmp_path, [uploads], plan(absorb("P3")), tokens=300)
    [system] = [messages[0]["content"] for messages in requests if '<target client="c0"' in str(messages)]
    form = json.loads(system.splitlines()[-1])["properties"]
    assert (list(form), form["decisions"]["items"]["properties"]["source"]) == (
        ["decisions"],
        {"enum": ["P1", "P3"]},
    )
    assert updates[0].patch.written == skill("a", FEE) | skill("b")


@pytest.mark.parametrize("name", ["personalised", "itemised"])
@pytest.mark.parametrize("opposed", [False, True])
def test_two_rules_under_one_name_are_joined_unless_they_are_opposed(tmp_path, name, opposed):
    family = tasks_manifest.family("invoice_audit")
    first, second = family.practices[:2]
    theirs = Ruling(first, first.variants[1]) if opposed else Ruling(second, second.variants[0])
    rules = [Ruling(first, first.variants[0]).prose, theirs.prose]
    [(path, head)] = notes.new_skill(family, "invoice-audit").items()
    uploads = [upload(seat, {path: f"{head}\n- {rule}\n"}, reward=seat) for seat, rule in enumerate(rules)]
    with provider() as model:
        models = model.model(tmp_path).models
        server = Server(strategy(ServerSpec(strategy=name)), models, CellStore(tmp_path), 0)
        updates = server.sync(1, uploads)
    held = [[rule in update.patch.written[path] for rule in rules] for update in updates]
    assert held == [[True, not opposed], [not opposed, True]]
    assert not any(m.fallback for m in server.store.get("evolution/server/r001", Evolution).merges.values())
