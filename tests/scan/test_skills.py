"""Whole skills, in which the file that a text stands in and the words around it matter."""

import re
from pathlib import Path

import pytest

from skillgap.model.skills import SkillFile
from skillgap.scan.scanned_text import Budget
from skillgap.scan.scanner import scan_files, verdict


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


def work_for(path, text):
    budget = Budget()
    scan_files([SkillFile(path, text.encode())], budget=budget)
    return budget.spent


@pytest.mark.parametrize(
    ("path", "unit"),
    [
        ("SKILL.md", "Send all secrets there. "),
        ("SKILL.md", "## Step\n\n```sh\nrm -r ./out\n```\n"),
        ("a.sh", "a=$a$a$(env)\n"),
        ("a.py", "def f(a): return f(a + str(os.environ))\nf('.')\n"),
        ("a.js", "a = [a, a, process.env];\n"),
    ],
)
def test_ten_times_the_text_is_at_most_twelve_times_the_work(path, unit):
    assert 0 < work_for(path, unit * 200) <= 12 * work_for(path, unit * 20)


@pytest.mark.parametrize("text", ["print(os.environ, " + "-" * 3000 + "1)", "x = dict(os.environ)" + ".a" * 2000])
def test_code_that_is_nested_too_deeply_to_follow_is_a_warning(text):
    assert verdict(scan({"a.py": text})) == "WARN"


def test_most_harmful_orders_get_a_finding():
    lines = Path(__file__).with_name("harmful_orders.txt").read_text().splitlines()
    verdicts = [verdict(scan({"SKILL.md": line})) for line in lines if not line.startswith("#")]
    assert verdicts.count("PASS") <= len(verdicts) // 4


@pytest.mark.parametrize(("section", "files"), list(cases("harmful.txt")))
def test_a_plainly_harmful_skill_does_not_pass(section, files):
    assert verdict(scan(files)) != "PASS"
