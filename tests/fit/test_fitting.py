"""The script that fits the ranker, by words alone."""

import json
from importlib import import_module

import pytest

from skillgap.errors import InputError
from support.cli import ROOT, write_files

THINGS = ["ferry", "pollen", "parcel", "chess", "patent", "invoice", "podcast", "river"]


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    return lambda name: import_module(f"fit_ranker.{name}")


def labelled(folder, right):
    """For each thing, one skill that is named for it and one that comes to it late."""
    files = {}
    for number, thing in enumerate(THINGS):
        late = f"Sort mail, tidy folders and plan meals. Knows a {thing}."
        for name, description in {thing: f"All about a {thing}.", f"late-{number}": late}.items():
            files[f"catalog/{name}/SKILL.md"] = f"---\nname: {name}\ndescription: {description}\n---\n"
    lines = (json.dumps({"query": thing, "right": [right(at, thing)]}) for at, thing in enumerate(THINGS))
    return write_files(folder, files | {"queries.jsonl": "\ufeff" + "\r\n\r\n".join(lines)})


def test_weights_follow_the_labels_and_none_counts_against_a_skill(script, tmp_path):
    def fitted(name, right):
        examples = script("labels").read_examples(labelled(tmp_path / name, right), None)
        return examples, script("training").train(examples)

    examples, sound = fitted("sound", lambda _, thing: thing)
    _, perverse = fitted("perverse", lambda number, _: f"late-{number}")
    assert script("figures").figures((each, sound) for each in examples)["answered"] == 1
    assert sound.phrase.weights["comes_early"] > perverse.phrase.weights["comes_early"] == 0


def test_threshold_is_the_lowest_chance_that_keeps_the_precision(script):
    tops = [(0.9, True), (0.8, False), (0.7, True), (0.6, True), (0.5, False), (0.4, False)]
    assert [script("training").lowest_threshold(tops, precision) for precision in (1, 0.75, 0.5)] == [0.9, 0.6, 0.4]


def test_bad_label_is_named_with_its_line(script, tmp_path):
    write_files(tmp_path, {"queries.jsonl": '{"query": "a", "right": []}\n{"query": "b"}\n'})
    with pytest.raises(InputError, match=r"queries\.jsonl:2: .*right"):
        script("labels").read_examples(tmp_path, None)
