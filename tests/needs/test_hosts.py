import pytest

from skillgap.model.skills import SkillFile
from skillgap.skill.facts import read_facts


def test_hosts_of_all_text_files_are_named_once_in_order():
    files = [
        SkillFile(
            "SKILL.md", b"See https://Kiln.dev. Then [call](https://api.kiln.dev:8443/v1), or wss://feed.oven.io"
        ),
        SkillFile("scripts/run.sh", b"curl https://kiln.dev@203.0.113.9/x https://kiln.dev/y"),
        SkillFile("LICENSE.txt", b"http://www.apache.org/licenses/"),
        SkillFile("logo.png", b"\x89PNG\0https://paint.dev"),
    ]
    assert read_facts(files).hosts == ("203.0.113.9", "api.kiln.dev", "feed.oven.io", "kiln.dev")


@pytest.mark.parametrize(
    "text",
    [
        "https://example.com https://api.example.org https://pots.test https://your-domain.com",
        "http://localhost:3000 http://127.0.0.1/",
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:k="http://kiln.dev/ns">',
        "http://schemas.openxmlformats.org/drawingml/2006/main",
        "https://${HOST}/x https://{region}.kiln/x https://<host>",
    ],
)
def test_stand_ins_and_namespaces_are_no_hosts(text):
    assert read_facts([SkillFile("SKILL.md", text.encode())]).hosts == ()


def test_a_real_domain_that_begins_like_a_stand_in_is_named():
    files = [SkillFile("SKILL.md", b"https://example.kiln.dev https://yourkiln.io https://example.sh")]
    assert read_facts(files).hosts == ("example.kiln.dev", "example.sh", "yourkiln.io")


@pytest.mark.parametrize("blank", ["{region}", "${REGION}", "$REGION", "<region>", "{{ region }}", "%s"])
def test_a_host_with_a_part_to_fill_in_is_named(blank):
    text = (
        f"https://{blank}.kiln.dev/x https://api.eu.{blank}.oven.io https://{blank}.example.com https://a.{blank}.com"
    )
    assert read_facts([SkillFile("SKILL.md", text.encode())]).hosts == ("*.kiln.dev", "api.eu.*.oven.io")
