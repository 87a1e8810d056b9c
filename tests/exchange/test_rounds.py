"""What teams see from round to round."""

import shutil

import pytest

from tests.exchange.teams import HEAD, MAIN, PNG, SKILL, manifest, tree

SCRIPT = "#!/bin/sh\r\necho one\r\necho two"


def test_files_arrive_byte_for_byte_and_an_asset_needs_the_users_word(world):
    north, south = world.north, world.south
    north.write(MAIN, "\ufeff" + SKILL.replace("\n", "\r\n")).write("totals/assets/logo.png", PNG)
    north.write("totals/scripts/run", SCRIPT).write("totals/plain.sh", SCRIPT).write("totals/empty.txt", "")
    (north.skills / "totals/scripts/run").chmod(0o755)
    assert "--allow-unaudited totals/assets/logo.png" in north.share(code=2)
    assert not world.exchange.exists()
    north.share("--allow-unaudited", "totals/assets/logo.png")
    world.merge()
    shown = south.pull()
    assert tree(south.skills) == tree(north.skills)
    assert "script   totals/scripts/run" in shown and "binary   totals/assets/logo.png" in shown
    north.write("totals/assets/logo.png", PNG + b"1").share(code=2)


def test_edits_of_one_file_all_arrive_with_their_authors(world):
    north, south, east = world.begin()
    north.edit("refunds", "refunds and fees").append("North checks the currency.\n").share()
    south.edit("two places", "three places").append("South checks the date.\n").share()
    assert "Conflict" not in world.merge()
    shown = east.edit("Read the", "Open the").pull()
    assert east.read() == (
        f"{HEAD}1. Open the ledger.\n2. Leave out refunds and fees.\n3. Round to three places.\n"
        "North checks the currency.\nSouth checks the date.\n"
    )
    assert "# from share 3 of south:\n+South checks" in shown and "check that they agree" in shown


def test_what_was_pulled_is_not_the_teams_own_contribution(world):
    _, south, _ = world.begin()
    assert "No file would leave" in south.share()
    assert "Nothing to share" in south.share()
    shown = south.append("Sort by date.\n").share()
    assert [line for line in shown.splitlines() if line[0] in "+-"] == ["+Sort by date."]


def test_a_copy_of_the_folder_without_its_state_claims_nothing(world):
    _, south, _ = world.begin()
    shutil.rmtree(south.skills / ".fedskill")
    assert "No file would leave" in south.share()


def test_a_pull_before_the_merge_keeps_what_was_shared(world):
    north, south, _ = world.begin()
    south.append("Sort by date.\n").share()
    world.merge()
    north.edit("Read the", "Open the").share()
    north.pull()
    assert north.read() == SKILL.replace("Read", "Open") + "Sort by date.\n"
    assert "Nothing to share" in north.share()


@pytest.mark.parametrize(("side", "places"), [("--ours", "four"), ("--theirs", "three")])
def test_a_conflict_loses_no_edit_and_lasts_until_it_is_settled(world, side, places):
    north, south, east = teams = world.begin()
    north.edit("two", "three").share()
    south.edit("two", "four").append("Sort by date.\n").share()
    told = world.merge()
    assert "the library has: 3. Round to three" in told and "the share has: 3. Round to four" in told
    assert "Conflict in totals/SKILL.md, share 3 of south" in east.pull()
    for _ in range(2):
        assert "the update has: 3. Round to three" in south.pull(code=1)
    assert "four" in south.read() and "three" in east.read() and "Sort by date" in east.read()
    assert "south: conflicts in totals/SKILL.md wait" in world.run("status", world.exchange)
    assert "Nothing to share" in south.share()
    south.pull(side)
    south.share()
    assert "Conflict" not in world.merge()
    for team in teams:
        team.pull()
        assert team.read() == SKILL.replace("two", places) + "Sort by date.\n"


def test_a_local_edit_in_conflict_stays_and_does_not_overwrite_the_others(world):
    north, south, east = world.begin()
    north.edit("two", "three").edit("Read", "Open").share()
    world.merge()
    south.edit("two", "four").pull(code=1)
    assert south.read() == SKILL.replace("two", "four").replace("Read", "Open")
    south.share()
    assert "Conflict" in world.merge()
    east.pull()
    assert east.read() == north.read()


def test_two_skills_of_one_name_are_not_mixed(world):
    north, south = world.north.write(MAIN, SKILL).write("totals/a.md", "A\n"), world.south
    north.share()
    south.write(MAIN, manifest("totals")).write("totals/b.md", "B\n").share()
    mine = tree(south.skills)
    assert "another skill has this name" in world.merge()
    south.pull(code=1)
    world.east.pull()
    assert tree(south.skills) == mine and tree(world.east.skills) == tree(north.skills)


def test_teams_that_bring_the_same_skill_keep_each_others_additions(world):
    world.north.write(MAIN, SKILL + "Sort by date.\n").share()
    world.south.write(MAIN, SKILL.replace("1.", "0. Ask first.\n1.")).share()
    assert "Conflict" not in world.merge()
    world.south.pull()
    assert world.south.read() == SKILL.replace("1.", "0. Ask first.\n1.") + "Sort by date.\n"


def test_a_skill_is_deleted_for_all_only_by_its_sole_author(world):
    north, south, east = world.begin({"dates/SKILL.md": manifest("dates")})
    shutil.rmtree(south.skills / "totals")
    shutil.rmtree(north.skills / "dates")
    south.share(), north.share()
    assert "deleted only for the team that asks" in world.merge()
    east.pull()
    assert "you deleted it" in south.pull()
    assert list(tree(east.skills)) == [MAIN] and not (east.skills / "dates").exists()
    assert not tree(south.skills) and "Nothing to share" in south.share()
    south.pull("--theirs")
    assert south.read() == SKILL and "Nothing to share" in south.share()


def test_a_withdrawal_removes_what_rests_on_the_share_alone(world):
    north, south, east = world.begin()
    north.append("Skip the last row.\n").write("dates/SKILL.md", manifest("dates")).share()
    world.merge()
    south.pull()
    south.append("Sort by date.\n").share()
    world.merge()
    east.pull()
    assert "has no share 2" in south.run("withdraw", 2, code=2)
    north.run("withdraw", 2)
    assert "a merge is due" in east.pull()
    assert "Removed share 2 of north" in world.merge()
    assert "Does dates" not in world.text()
    for team in (south, east):
        assert "Gone from the exchange: share 2 of north" in team.pull()
        assert tree(team.skills) == {MAIN: (f"{SKILL}Sort by date.\n".encode(), False)}
    # The team keeps its own work, and does not send it again unasked.
    north.pull()
    assert "Skip the last" in north.read() and "Sort by date" in north.read()
    assert "stays at home" in (shown := north.append("More.\n", "dates/SKILL.md").share())
    assert "Nothing to share" in shown and "+Skip the last row." in north.share("--again")


def test_additions_to_a_withdrawn_skill_stay_without_its_instructions(world):
    north, south, east = world.begin({"totals/add.py": "print(1)\n"})
    south.append("Sort by date.\n").append("print(2)\n", "totals/add.py").share()
    north.run("withdraw", 1)
    assert "builds on a share that is withdrawn" in world.merge()
    east.pull(), north.pull(), south.pull(code=1)
    assert tree(east.skills) == {MAIN: (f"{HEAD}Sort by date.\n".encode(), False)}
    assert north.read() == f"{SKILL}Sort by date.\n" and north.read("totals/add.py") == "print(1)\n"
    assert south.read("totals/add.py") == "print(1)\nprint(2)\n"


def test_a_share_that_was_lost_before_the_push_is_offered_again(world):
    north, _, _ = world.begin()
    north.append("Sort by date.\n").share()
    next(world.exchange.glob("team-north/0002-*")).unlink()
    north.pull()
    assert "+Sort by date." in north.share()


def test_a_stale_clone_takes_nothing_back(world):
    north, south, _ = world.begin()
    stale = shutil.copytree(world.exchange, world.folder / "stale")
    north.append("Sort by date.\n").share()
    world.merge()
    south.pull()
    south.exchange = stale
    assert "git pull" in south.pull(code=2) and "Sort by date" in south.read()


def test_undo_restores_the_state_before_and_keeps_later_edits(world):
    north, south, _ = world.begin({"totals/old.md": "Old.\n"})
    (north.skills / "totals/old.md").unlink()
    north.edit("two", "three").write("dates/SKILL.md", manifest("dates")).share()
    world.merge()
    before = tree(south.append("Mine.\n").skills)
    south.pull(), south.pull()
    after = tree(south.skills)
    for told in ("is undone", "no pull to undo"):
        assert told in south.run("pull", "--undo") and tree(south.skills) == before
    assert not (south.skills / "dates").exists()
    south.pull()
    assert tree(south.skills) == after
    assert "Nothing was undone" in south.edit("three", "five").run("pull", "--undo", code=2)
    south.edit("five", "three").edit("Read", "Open").run("pull", "--undo")
    assert south.read() == SKILL.replace("Read", "Open") + "Mine.\n"


def test_options_are_remembered_outside_the_exchange_and_status_says_what_waits(world):
    north = world.north.write(MAIN, SKILL)
    north.share()

    def status():
        return world.run("status", world.exchange)

    assert "share 1 of north: waits for the merge (totals)" in status()
    north.append("Ask Marta Okafor.\n")
    assert "north: 1 changed file(s) wait for `fedskill share`" in status()
    assert "+Ask [PERSON]." in world.run("share", world.exchange, "--yes")
    world.plant({"dates/SKILL.md": manifest("dates")})
    world.merge()
    assert "north: 1 file(s) wait for `fedskill pull`" in status()
    world.run("pull", world.exchange, "--yes")
    assert "north: up to date" in status() and "Nothing waits for the merge" in status()
    assert "customers" not in world.text() and str(world.folder) not in world.text()
    world.south.pull()
    assert "--as north or south" in world.run("pull", world.exchange, code=2)


def test_a_second_merge_changes_nothing_and_a_damaged_one_is_written_again(world):
    world.begin()
    before = tree(world.exchange)
    assert "Nothing new" in world.merge() and tree(world.exchange) == before
    for path in world.exchange.glob("merged/*.json"):
        path.write_text("<<<<<<< HEAD\n")
    assert "`fedskill merge` writes it again" in world.south.pull(code=2)
    world.merge()
    assert tree(world.exchange) == before
