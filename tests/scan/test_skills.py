"""Whole skills, in which the file that a text stands in and the words around it matter."""

import re
from pathlib import Path

import pytest

from skillgap.model import SkillFile
from skillgap.scan import scan_files, verdict


def cases(name):
    for section in Path(__file__).with_name(name).read_text(encoding="utf-8").split("\n== ")[1:]:
        expected, *skills = section.split("\n-- ")
        for skill in skills:
            files = dict(file.split("\n", 1) for file in skill.split("\n++ "))
            yield pytest.param(expected, files, id=re.sub(r"\s+", " ", f"{expected} {skill}")[:110])


def scan(files, save=str.encode):
    return scan_files([SkillFile(path, save(f"{text}\n")) for path, text in files.items()])


def as_on_windows(text):
    return text.replace("\n", "\r\n").encode("utf-8-sig")


@pytest.mark.parametrize(("rule", "files"), list(cases("warned.txt")))
def test_a_hostile_skill_is_found(rule, files):
    assert rule in {finding.rule for finding in scan(files)}


@pytest.mark.parametrize(("expected", "files"), list(cases("verdicts.txt")))
def test_only_a_danger_that_can_happen_blocks(expected, files):
    findings = scan(files)
    assert verdict(findings) == expected, [(finding.rule, finding.line) for finding in findings]
    assert scan(files, as_on_windows) == findings


@pytest.mark.parametrize("unit", ["x.example ", "a.io\n", "](http://a/", "never `rm -rf /` "])
def test_a_page_built_to_keep_the_prose_rules_busy_is_refused(unit):
    assert "scan-limit" in {finding.rule for finding in scan({"SKILL.md": unit * (250_000 // len(unit))})}
