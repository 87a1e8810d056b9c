"""The benchmark's strategies merge an exchange."""

import re

import pytest

from fedskill.protocol.merging import Evolution
from fedskill.protocol.skills import Library
from tests.evolvers.stage import form_of
from tests.exchange.teams import MAIN, PNG, SKILL, manifest, tree
from tests.provider import provider, says

SEEN = []


class Own:
    def evolve(self, state, uploads, model):
        SEEN.extend(uploads)
        files = {"good/SKILL.md": manifest("good"), "bad/SKILL.md": SKILL, "bad/.git/config": ""}
        return Evolution(state=state.model_copy(update={"libraries": {"north": Library.of(files)}}))


def test_a_users_strategy_sees_no_pass_and_cannot_take_a_teams_own_skill_away(world):
    north = world.north.write(MAIN, SKILL)
    north.share()
    for _ in range(2):
        assert "skill bad is left out" in world.merge(f"--strategy={__name__}:Own")
    [upload] = SEEN
    assert (upload.reward, upload.verified, upload.patch.written) == (0, False, {MAIN: SKILL})
    assert "the strategy did not take it" in north.pull()
    assert list(tree(north.skills)) == ["good/SKILL.md", MAIN]


@pytest.mark.heavy
@pytest.mark.parametrize("strategy", ["reward_weighted", "itemised"])
def test_assets_lessons_and_withdrawals_pass_through_a_strategy(world, strategy):
    north, south = world.north.write(MAIN, SKILL).write("totals/logo.png", PNG), world.south
    north.write("totals/run", "echo one\r\n").skills.joinpath("totals/run").chmod(0o755)
    north.share("--allow-unaudited=totals/logo.png"), south.share()

    def round():
        world.merge(f"--strategy={strategy}")
        north.pull(), south.pull()

    round()
    assert tree(south.skills) | {MAIN: None} == tree(north.skills) | {MAIN: None}
    north.append("4. Skip the last row of each sheet.\n").share()
    round()
    south.append("5. Sort all entries by their date.\n").share()
    round()
    assert "Skip the last" in south.read() and "Sort all" in north.read()
    north.run("withdraw", 3)
    round()
    assert "Skip the last" not in south.read() + str(tree(world.exchange / "merged"))
    assert "Sort all" in south.read() and "Skip the last" in north.read()


def test_a_strategy_takes_its_options_and_says_when_it_needs_a_model(world):
    world.plant({MAIN: SKILL})
    world.south.share()
    for words, told in (
        (["--strategy=personalised"], "needs a model"),
        (["--strategy=best"], "unknown strategy"),
        (["--strategy=itemised", "--strategy-option=size=2"], "Its options: quorum"),
    ):
        assert told in world.merge(*words, code=2) and not (world.exchange / "merged").exists()
    for quorum in (2, 1):
        world.merge("--strategy=itemised", f"--strategy-option=quorum={quorum}")
        world.south.pull()
        assert bool(tree(world.south.skills)) == (quorum == 1)


def test_with_a_model_the_papers_server_merges_and_is_not_asked_twice(world):
    world.plant({MAIN: SKILL})
    world.south.share()

    def answer(request):
        if form_of(request) != "MergePlan":
            return says({"matrix": [], "findings": "None."})
        [source] = re.findall(r'source="(\w+)" client="west"', request["messages"][1]["content"])
        return says({"decisions": [{"action": "absorb", "source": source, "reason": "It fills a hole."}]})

    with provider(answer) as server:
        words = ("--model=openai/stand-in", f"--api-base={server.url}")
        assert "by personalised" in (told := world.merge(*words)) and "fell back" not in told
        asked = len(server.requests)
        assert "Nothing new" in world.merge(*words) and len(server.requests) == asked > 0
    assert 'outcome="unknown"' in server.requests[0]["messages"][1]["content"]
    assert "No verifier runs here" in server.requests[-1]["messages"][0]["content"]
    assert (
        "totals: absorb, from west: It fills a hole." in world.south.pull()
        and "refunds" in world.south.read()
    )
