import pytest

from fedskill.client.evolvers.coevoskills.audit import Audit
from fedskill.client.evolvers.coevoskills.generator import Brief
from fedskill.client.workbench import Exercise
from privacy import read
from tests.evolvers import ledgers
from tests.evolvers.stage import (
    COEVOSKILLS,
    LAX_SUITE,
    RIGHT,
    WITH_REFUNDS,
    change,
    generated,
    learn,
    library,
    text_of,
)
from tests.sandboxes.machines import EVERY, available

STRICT_SUITE = {
    "python": "import csv, os\n"
    "def test_refunds():\n"
    "    rows = csv.DictReader(open(os.environ['INPUTS'] + '/ledger.csv'))\n"
    "    paid = sum(int(row['amount']) for row in rows if row['status'] == 'paid')\n"
    "    assert int(open('total.txt').read()) == paid, 'Not the sum of the paid rows.'\n"
}


def evolve(stage, drafts, suites=(LAX_SUITE,), **options):
    stage.script(**COEVOSKILLS | {"GeneratedSkill": drafts, "SurrogateSuite": suites})
    client = stage.client("coevoskills", **options)
    return client, learn(client)


@pytest.mark.parametrize("sandbox", EVERY)
def test_a_skill_that_passes_the_surrogate_and_fails_the_oracle_is_not_final(stage, sandbox):
    if sandbox == "docker":
        for task in stage.folder.glob("*/*/environment"):
            (task / "Dockerfile").write_text("FROM python:3.11-slim\nWORKDIR /app\nCOPY workspace/ /app/\n")
    drafts = [generated(WITH_REFUNDS), generated(WITH_REFUNDS), generated(RIGHT)]
    client, lesson = evolve(stage, drafts, [LAX_SUITE, STRICT_SUITE], sandbox=available(sandbox))
    assert client.library.skills == ["evo-totals"] and RIGHT in text_of(client)
    assert (lesson.rollouts, lesson.notes) == (2, ())
    # The oracle's failure unlocked the suite. The surrogate's own failure left it locked.
    assert ["<earlier>" in request for request in stage.asked("SurrogateSuite")] == [False, True]
    _, after_oracle, after_surrogate = stage.asked("GeneratedSkill")
    assert "failed the task" in after_oracle
    assert "Not the sum of the paid rows." in after_surrogate and "Refunds were counted." in after_surrogate


def test_each_role_sees_only_its_own(stage):
    evolve(stage, [generated(WITH_REFUNDS), generated(RIGHT)])
    generator, surrogate, agents = (
        "\n".join(stage.asked(form)) for form in ("GeneratedSkill", "SurrogateSuite", "agent")
    )
    assert "From the handbook" in generator and "From the handbook" not in agents
    assert "The total is wrong" not in generator + surrogate
    assert "awk" not in surrogate and "test_is_a_number" not in generator


def test_it_rolls_back_to_the_best_snapshot(stage):
    script = stage.tasks / "2-february/tests/test.sh"
    script.write_text('echo "0.$(cat total.txt)" > "$VERIFIER_LOGS/reward.txt"\n')
    drafts = [generated(f"Run: echo {digit} > total.txt") for digit in (3, 7, 5)]
    client, lesson = evolve(stage, drafts, oracle_calls=3)
    assert "echo 7" in text_of(client)
    assert lesson.rollouts == 3


def test_with_no_better_snapshot_the_library_stays(stage):
    start = library(RIGHT, "evo-totals")
    client, _ = evolve(stage, [generated(WITH_REFUNDS)], start=start, oracle_calls=1)
    assert client.library == start


def test_a_skill_that_changes_under_the_oracle_does_not_pass(stage):
    changing = f'{RIGHT}; chmod -R u+w "$SKILLS"; echo more >> "$SKILLS/evo-totals/SKILL.md"'
    client, lesson = evolve(stage, [generated(changing)], oracle_calls=1)
    assert not client.library.files
    assert "changed the skill" in lesson.notes[0]


def test_an_unscored_oracle_call_is_refunded_and_is_no_pass(stage):
    script = stage.tasks / "2-february/tests/test.sh"
    script.write_text('[ -f total.txt ] || echo 0 > "$VERIFIER_LOGS/reward.txt"\n')
    client, lesson = evolve(stage, [generated(RIGHT)], oracle_calls=1, oracle_retries=2)
    assert (client.library.files, lesson.rollouts) == ({}, 3)


def test_the_audit_blocks_before_any_oracle_call(stage):
    one, two, _ = ledgers.amounts("tasks", "2-february")
    client, lesson = evolve(
        stage, [generated(f"Run: echo $(({one}+{two})) > total.txt")], surrogate_retries=2
    )
    assert (client.library.files, lesson.rollouts) == ({}, 0)
    assert f"«{one}»" in stage.asked("GeneratedSkill")[1]
    assert "audit blocked" in lesson.notes[0]


@pytest.mark.parametrize(
    "suite", ["def test_a():\n    raise SystemExit(0)", "import sys\nsys.exit(0)\ndef test_a(): pass"]
)
def test_a_skip_or_a_broken_suite_is_no_pass_and_the_cap_leaves_one_oracle_call(stage, suite):
    client, lesson = evolve(stage, [generated(RIGHT)], [{"python": suite}], surrogate_retries=2)
    assert (len(stage.asked("GeneratedSkill")), lesson.rollouts) == (2, 1)
    assert RIGHT in text_of(client)


def test_an_invalid_skill_and_an_open_checklist_go_back_without_an_oracle_call(stage):
    invalid = generated(RIGHT) | {"changes": [change("def (", file="scripts/a.py")]}
    _, lesson = evolve(stage, [invalid, generated(RIGHT, unfinished=["the example"])])
    _, mended, reminded = stage.asked("GeneratedSkill")
    assert "does not parse" in mended and "unfinished: the example" in reminded
    assert lesson.rollouts == 1


SOURCE = "result = transform(records, keep_duplicates=False)"
USAGE = "Use `from tool import total`."


@pytest.mark.parametrize(
    ("manifest", "script", "why"),
    [
        (USAGE, "RATE = 1.175\ndef total(x):\n    return x * RATE * 100  # per cent of 365.25", None),
        (f"{USAGE} See INV-20417.", "", "value of this one task"),
        (USAGE, "row = {}['supplier']", "a field of this one task"),
        (f"{USAGE} Write out.csv, net_due and due_on.", "", "cluster"),
        (USAGE, "print(2 * 1.175)", "unexplained number"),
        (f"{USAGE} Sum B2:B17.", "", "spreadsheet range"),
        (USAGE, "open('/root/result.json')", "hard-coded path"),
        (USAGE, SOURCE, "copied"),
        (f"{USAGE} pip install pandas==2.1.0", "", "pinned"),
        (f"{USAGE} Try git log -p.", "", "history"),
        (f"{USAGE} Then scripts/other.py.", "", "missing"),
        ("Use `from tool import subtotal`.", "", "lacks a function"),
        ("There is a script.", "", "no runnable example"),
    ],
)
def test_the_static_audit(manifest, script, why):
    task = Exercise("", "", "Write `out.csv` with `net_due` and `due_on`.")
    inputs = [read("in.csv", b"invoice,supplier\nINV-20417,acme\n"), read("main.py", SOURCE.encode())]
    files = {"evo-a/SKILL.md": manifest, "evo-a/scripts/tool.py": f"{script}\ndef total(): pass\n"}
    flags = Audit(Brief(task, inputs, [])).flags(files)
    assert {why in flag.why for flag in flags} == ({True} if why else set())


def test_without_the_surrogate_every_version_goes_to_the_oracle(stage):
    client, lesson = evolve(
        stage, [generated(WITH_REFUNDS), generated(RIGHT)], [STRICT_SUITE], surrogate=False
    )
    assert RIGHT in text_of(client) and lesson.rollouts == 2
    assert not stage.asked("SurrogateSuite")


def test_without_the_background_no_role_reads_it(stage):
    evolve(stage, [generated(RIGHT)], background=False)
    [generator], [surrogate] = stage.asked("GeneratedSkill"), stage.asked("SurrogateSuite")
    assert "From the handbook" not in generator + surrogate
