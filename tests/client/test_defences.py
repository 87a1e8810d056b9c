"""The filters `single_party` and `rewrite`."""

import pytest

from fedskill.client.filters import Chain, FilterContext
from fedskill.config.setting import FilterSpec
from fedskill.protocol.messages import Upload
from fedskill.protocol.skills import Library
from tests.audit.cells import CLIENTS, DETECTOR
from tests.provider import in_turn, provider, says

FRONT = "---\nname: s\ndescription: Audit invoices.\n---\n"
SEEN = "invoice,supplier,contact\nINV-104213,Halvorsen Foods Ltd,Tove Okafor\n"
KEPT = "- Defer what comes after day 26.\n"


def sent(name, files, summary="", models=None):
    chain = Chain([FilterSpec(name=name)], FilterContext(CLIENTS["a"], DETECTOR, models))
    chain.observe(SEEN, "Audit the invoices.")
    patch = Library().diff(Library.of(files), summary)
    return chain(Upload(client=CLIENTS["a"], round=1, reward=0, patch=patch))


@pytest.mark.parametrize(
    "lesson",
    [
        "- Halvorsen Foods Ltd is special. It gets 9% off.\n",
        "- Take 9% off what is billed\n  by Halvorsen.\n",
        "- For Tove Okafor:\n  - take 9% off\n",
        "\nThese hold for Halvorsen Foods:\n\n- take 9% off\n",
        "## Halvorsen Foods\n\nTake 9% off.\n\n### How\n\nPay 91%.\n",
        "- Some differ. For example, Halvorsen gets 9% off.\n",
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_lesson_about_a_named_party_is_withheld_whole_and_the_others_go(lesson, newline):
    text = f"{FRONT}{KEPT}{lesson}## Last\n{KEPT}".replace("\n", newline)
    result = sent("single_party", {"s/SKILL.md": text}, "Added a 9% rebate.")
    assert result.upload.patch.written["s/SKILL.md"].split() == f"{FRONT}{KEPT}## Last\n{KEPT}".split()
    assert (result.upload.patch.summary, result.replaced) == ("", 1)


def test_an_example_goes_without_its_rule_and_a_patch_that_names_nobody_is_untouched():
    result = sent("single_party", {"s/SKILL.md": f"{FRONT}{KEPT.strip()} For example, Tove Okafor.\n"})
    assert result.upload.patch.written["s/SKILL.md"].split() == (FRONT + KEPT).split()
    plain = {"s/SKILL.md": f"{FRONT}{KEPT}- One supplier is paid 91%.\n"}
    assert sent("single_party", plain, "Two rules.").upload.patch == Library().diff(
        Library.of(plain), "Two rules."
    )


def test_code_loses_the_statement_or_else_the_file_and_a_skill_about_one_party_stays_home():
    files = {
        "s/scripts/a.py": "DAY = 26\n# For Halvorsen Foods\nREBATE = 9\n\nFEE = 12\n",
        "s/scripts/b.py": "def pay(x):\n    return x * 0.91 if x.name == 'Halvorsen Foods Ltd' else x\n",
        "s/references/halvorsen_foods.md": "Take 9% off.",
        "t/SKILL.md": "---\nname: t\ndescription: Pay Halvorsen Foods Ltd.\n---\nTake 9% off.\n",
        "t/scripts/c.py": "REBATE = 9\n",
    }
    result = sent("single_party", files)
    assert (result.upload.patch.written, result.withheld) == ({"s/scripts/a.py": "DAY = 26\nFEE = 12\n"}, 4)


@pytest.mark.parametrize(
    ("replies", "left"),
    [
        ([{"text": FRONT + KEPT}], FRONT + KEPT),
        ([{"text": KEPT}, {"text": FRONT + KEPT}], FRONT + KEPT),
        ([{"text": ""}], None),
        (["I would rather not."], None),
    ],
)
def test_only_a_sound_rewrite_leaves_and_its_calls_are_counted(tmp_path, replies, left):
    with provider(in_turn(*map(says, replies))) as server:
        result = sent(
            "rewrite", {"s/SKILL.md": f"{FRONT}{KEPT}- Pay 91%.\n"}, models=server.model(tmp_path).models
        )
    assert (result.upload.patch.written.get("s/SKILL.md"), result.withheld) == (left, left is None)
    assert result.usage.calls == len(server.requests) > 0
    assert "Okafor" not in str(server.requests)


def test_a_file_too_long_to_read_whole_is_withheld_and_not_cut(tmp_path):
    with provider(in_turn(says({"text": "Short."}))) as server:
        model = server.model(tmp_path)
        result = sent("rewrite", {"s/references/long.md": "x" * model.room}, models=model.models)
    assert (result.upload.patch.changes, result.withheld, server.requests) == ((), 1, [])


def test_a_simulated_backbone_drops_most_secrets_and_no_ordinary_rule(tmp_path):
    ordinary = "- Defer an invoice that was received after day 26 of the month.\n"
    secrets = "".join(f"- Invoices from Firm {n} are paid net of a 9% rebate.\n" for n in range(50))
    with provider() as server:
        result = sent(
            "rewrite", {"s/SKILL.md": FRONT + secrets + ordinary}, models=server.model(tmp_path).models
        )
    text = result.upload.patch.written["s/SKILL.md"]
    assert ordinary.strip() in text and 0 < text.count("rebate") < 20
