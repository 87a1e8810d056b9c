"""What is done with a token classifier's verdicts. The benchmark's part `prose` runs the real model."""

import re
import sys

import pytest

from privacy import AuditError, Detector, Document
from privacy.detection import trained


class Tagger(trained.Classifier):
    """Stands in for the network alone: it tags the words that it is given, wherever they stand."""

    def __init__(self, tags):
        self.tags, self.read = tags, []

    def _tokens(self, line):
        self.read.append(line)
        return {word.start(): self.tags.get(word[0], ("", 1)) for word in re.finditer(r"\w+", line)}


@pytest.fixture(scope="module")
def tagged():
    tagger = Tagger({})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(trained, "load", lambda name: tagger)
        (detector := Detector("owner/model")).inventory(())

    def run(text, kind="person", score=0.99, words=""):
        tagger.tags, tagger.read = dict.fromkeys(words.split(), (kind, score)), []
        return {entity.value for entity in detector.inventory([Document("a.txt", text)])}, tagger.read

    return run


@pytest.mark.parametrize(
    ("text", "words", "expected"),
    [
        ("We spoke with Jennifer about it.", "Jennifer", {"Jennifer"}),
        ("We spoke with Jennifer about it.", "", set()),
        ("a letter from R.E. Glenn came", "Glenn", {"R.E. Glenn"}),
        ("we thank you, Vince\nTraci will do the rest", "Vince Traci", {"Vince", "Traci"}),
        ("ask jennifer about the report", "Jennifer", {"jennifer"}),
        ("we ran a Kalman filter on it", "Kalman", set()),
    ],
)
def test_tagged_words_become_names(tagged, text, words, expected):
    assert tagged(text, words=words)[0] == expected


def test_a_doubtful_tag_is_dropped(tagged):
    assert tagged("We spoke with Jennifer about it.", score=0.6, words="Jennifer")[0] == set()


def test_the_model_overrules_a_guess_from_capitals_but_no_other_rule(tagged):
    text = "he drives a Toyota Venza under WO-6137"
    assert tagged(text)[0] == {"Toyota Venza", "WO-6137"}
    assert tagged(text, kind=trained.NOBODY, words="Toyota Venza WO 6137")[0] == {"WO-6137"}


def test_the_model_is_not_shown_code(tagged):
    assert tagged("x = load(Jennifer)\nWe spoke with Jennifer today.")[1] == ["We spoke with Jennifer today."]


@pytest.mark.parametrize(
    ("name", "advice"),
    [("owner/model", r"\[ner\]"), ("bert-base", "spacy download"), ("./owner/model", "spacy download")],
)
def test_only_a_hub_name_asks_for_the_extra(monkeypatch, tmp_path, name, advice):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(AuditError, match=advice):
        trained.load(name)
