"""Shares and updates are other people's text."""

import shutil

import pytest

from fedskill.exchange import store
from tests.exchange.teams import MAIN, SKILL, manifest, rewrite, tree

NEW = {"before": None, "after": {"lines": ["x"]}}


def adding(*paths):
    return lambda file: rewrite(file, lambda share: share["edits"].update(dict.fromkeys(paths, NEW)))


def setting(**fields):
    return lambda file: rewrite(file, lambda share: share.update(fields))


def linking(file):
    file.symlink_to(file.rename(file.parents[2] / "elsewhere.json"))


DAMAGE = [
    (lambda file: file.write_bytes(file.read_bytes()[:80]), "not whole JSON"),
    (lambda file: file.write_text("[" * 100_000), "not whole JSON"),
    (lambda file: file.write_text(file.read_text().replace("well", "badly")), "does not match the digest"),
    (lambda file: file.open("ab").truncate(store.MAX_SHARE_BYTES + 1), "larger than"),
    (linking, "a link"),
    (setting(format=2), "upgrade fedskill"),
    (setting(format=None), "names no format"),
    (setting(team="north"), "claims to come from north"),
    (setting(team="north", withdrawn=True), "claims to come from north"),
    (setting(summary="\ud83d"), "it is "),
    (setting(run="rm"), "run: Extra inputs"),
    (adding("dates/../../x"), "not a plain relative path"),
    (adding("/etc/x"), "not a plain relative path"),
    (adding("dates/a\\..\\b"), "not a plain relative path"),
    (adding("dates/\x1b[2Jx"), "not a plain relative path"),
    (adding("dates/.git/hooks/post-merge"), "is hidden"),
    (adding(".fedskill/state.json"), "is hidden"),
    (adding("Private-Notes/SKILL.md"), "never leaves its team"),
    (adding("dates/nul.txt"), "on Windows"),
    (adding("dates/skill.MD"), "would be one name"),
    (adding("dates/a", "dates/a/b"), "would be one name"),
]


def test_each_bad_share_is_refused_by_name_and_the_others_are_merged(world):
    world.plant({MAIN: SKILL})
    files = [world.plant({"dates/SKILL.md": manifest("dates")}, number=10 + n) for n in range(len(DAMAGE))]
    for file, (damage, _) in zip(files, DAMAGE, strict=True):
        damage(file)
    before = tree(world.exchange)
    assert "1 share(s) can be merged" in world.merge("--check", code=1) and tree(world.exchange) == before
    told = world.merge(code=1)
    for file, (_, why) in zip(files, DAMAGE, strict=True):
        (line,) = [line for line in told.splitlines() if line.startswith(f"Refused team-west/{file.name}")]
        assert why in line
    assert "\x1b" not in told + world.run("status", world.exchange)
    world.south.pull()
    assert list(tree(world.south.skills)) == [MAIN]


def test_the_merge_refuses_a_credential_or_a_denied_value_without_quoting_it(world):
    key = "ghp_" + "8fK2mQ9xLp4Rt7Vw1Zc6Bn3Hd5Js0Ya8Ue2G"
    world.plant({"dates/SKILL.md": manifest("dates", f"Use the token {key}.\n")})
    world.plant({MAIN: SKILL}, team="south", summary="From Project Heron")
    (config := world.folder / "audit.yaml").write_text("deny: {name: [Project Heron]}")
    told = world.merge("--config", config, code=1)
    assert told.count("the audit finds a private value") == 2
    merged = told + str(tree(world.exchange / "merged"))
    assert key not in merged and "Heron" not in merged and "Read the ledger" not in merged


def test_names_that_clash_between_teams_are_a_conflict(world):
    world.plant({"dates/SKILL.md": manifest("dates")})
    world.plant({"Dates/SKILL.md": manifest("dates")}, team="zenith")
    assert "would be one name" in world.merge()
    south = world.south.write("DATES/SKILL.md", SKILL)
    assert "would be one name" in south.pull(code=1)
    assert list(tree(south.skills)) == ["DATES/SKILL.md"]


def test_an_update_cannot_write_outside_the_folder(world):
    south = world.south
    world.plant({MAIN: SKILL, "dates/SKILL.md": SKILL, "dates/refs/a.md": "A", "mine/SKILL.md": SKILL})
    world.merge()
    (outside := world.folder / "outside").mkdir()
    (south.skills / "totals").symlink_to(outside)
    south.write("dates/SKILL.md", SKILL).write("mine/SKILL.md", "Mine.")
    (south.skills / "dates/refs").symlink_to(outside)
    assert south.pull("--keep=mine").count("is left alone") == 3 and south.read("mine/SKILL.md") == "Mine."
    update = world.exchange / "merged/everyone.json"
    rewrite(update, lambda fields: fields["outcome"]["files"].update({"a/../../outside/x": {"lines": ["x"]}}))
    assert "not a plain relative path" in south.pull(code=2)
    assert not list(outside.iterdir())


@pytest.mark.parametrize("folder", ["merged", "team-north"])
def test_nothing_is_written_through_a_link_in_the_exchange(world, folder):
    world.plant({MAIN: SKILL})
    (outside := world.folder / "outside").mkdir()
    (world.exchange / folder).symlink_to(outside)
    told = world.merge(code=2) if folder == "merged" else world.north.write(MAIN, SKILL).share(code=2)
    assert "is a link" in told and not list(outside.iterdir())


def test_a_pull_points_out_what_may_be_run_and_runs_none_of_it(world):
    body = (
        "Plain words, and `a_name`.\x1b[2K\u202e\rHidden\nSee https://example.org/setup now.\n"
        "```sh\ntouch ran\n```\nThen `make all`.\nToday is !`date`.\n"
    )
    text = manifest("dates", body).replace("---\nP", "allowed-tools: Bash\n---\nP")
    world.plant({"dates/SKILL.md": text, "dates/a.py": "open('ran', 'w')\n"}, summary="\x1b]0;title\x07")
    world.merge()
    shown = world.south.pull()
    assert shown.partition("opens it:\n")[2].splitlines()[:-1] == [
        "  setting  dates/SKILL.md:4: allowed-tools: Bash",
        "  link     dates/SKILL.md:7: https://example.org/setup",
        "  command  dates/SKILL.md:9: touch ran",
        "  command  dates/SKILL.md:11: Then `make all`.",
        "  command  dates/SKILL.md:12: Today is !`date`.",
        "  script   dates/a.py: new",
    ]
    assert r"\x1b[2K\u202e\rHidden" in shown and not set("\x1b\x07\r\u202e") & set(shown)
    assert not list(world.folder.rglob("ran")) and world.south.read("dates/SKILL.md") == text


def test_a_later_releases_merge_is_not_overwritten(world):
    world.plant({MAIN: SKILL})
    world.merge()
    rewrite(world.exchange / store.LEDGER, lambda fields: fields.update(format=2))
    assert "upgrade fedskill" in world.merge(code=2)
    shutil.rmtree(world.exchange)
    assert "is not a folder" in world.merge(code=2)
