import re

import pytest

from privacy.detection.engine import RuleRecogniser
from privacy.detection.patterns import RULES


def spans(recogniser, text):
    return [text[start:end] for _, start, end, *_ in recogniser.spans(text)]


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)
def test_a_rule_meets_its_own_examples(rule):
    assert rule.description and rule.finds and rule.ignores
    recogniser = RuleRecogniser([rule], timeout=20)
    for example in rule.finds:
        # Wherever it stands among the blocks of the screening pass.
        for before in range(0, 1100, 23):
            text = "\n" * before + re.sub("[⟦⟧]", "", example) + "\n" * 900
            assert spans(recogniser, text) == re.findall("(?s)⟦(.*?)⟧", example), example
    assert [spans(recogniser, example) for example in rule.ignores] == [[]] * len(rule.ignores)


def test_ids_are_distinct():
    assert len({rule.id for rule in RULES}) == len(RULES)
