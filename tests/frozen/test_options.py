import pytest

from fedskill.errors import BadInput
from fedskill.frozen import splits
from fedskill.frozen.splits import Ratio, Split
from tests.sweeps import resolved

TASKS = {"sales": ("a", "b", "c"), "stock": ("a", "d")}


@pytest.mark.parametrize(
    ("words", "told"),
    [
        ("--repeats=0", "--repeats goes with --protocol=frozen"),
        ("--protocol=frozen --repeats=0", "--repeats: .* greater than or equal to 1"),
        ("--protocol=frozen --exam=0", "--exam does not go with"),
        ("--protocol=frozen --passes=2", "--passes goes with --split"),
        ("--protocol=frozen --split=80/20 --train-on=scored", "not both"),
        ("--protocol=frozen --split=0.8/0.2", "neither a file nor whole shares"),
        ("--protocol=frozen --split=100/0", "nothing to score"),
        ("--protocol=frozen --split=60/20/20 --rounds=2", "no task to train on among the 2"),
    ],
)
def test_bad_options_are_refused_before_anything_runs(words, told):
    with pytest.raises(BadInput, match=told):
        resolved("--family=invoice_audit", *words.split())


def test_each_model_has_each_condition_and_only_evolved_has_evolvers():
    sweep = resolved("--protocol=frozen", "--family=ticket_sla", "--evolver=coevoskills", "--evolver=reflect")
    assert [
        cell.id.replace("_sim_lister-ticket_sla-seed00", "") for cell in sweep.cells() if "lister" in cell.id
    ] == [
        "no_skill",
        "one_shot",
        "guided",
        "curated",
        "evolved-coevoskills",
        "evolved",
    ]
    assert len(sweep.cells()) == 18 and sweep.run_dir.name == "simulated-frozen-twins"
    assert type(sweep).model_validate_json(sweep.model_dump_json()) == sweep


def test_a_ratio_parts_the_tasks_by_its_seed():
    names, ratio = list("abcdefghij"), Ratio(train=60, validation=20, test=20)
    split = ratio.of(names, 1)
    assert [len(part) for _, part in split] == [6, 2, 2]
    assert sorted([*split.train, *split.validation, *split.test]) == names
    assert split == ratio.of(names, 1) != ratio.of(names, 2)


@pytest.mark.parametrize(
    "text",
    ['\ufeff{"train": ["a"],\r\n"test": ["Sales/c", "d"]}', "train: [a]\ntest:\n- sales/c\n- stock/d\n"],
)
def test_a_manifest_names_tasks_with_or_without_their_family(tmp_path, text):
    (path := tmp_path / "split").write_bytes(text.encode())
    assert splits.read(str(path), TASKS) == {
        "sales": Split(train=("a",), test=("c",)),
        "stock": Split(train=("a",), test=("d",)),
    }


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("train: [a]\ntest: [sales/a]", "lists sales/a more than once"),
        ("train: [a]\ntest: [stock/b]", "'stock/b', which is no task"),
        ("train: [a]\ntest: [b]\nval: [c]", "val: Extra inputs"),
    ],
)
def test_a_bad_manifest_is_refused(tmp_path, text, told):
    (path := tmp_path / "split.yaml").write_text(text)
    with pytest.raises(BadInput, match=told):
        splits.read(str(path), TASKS)
