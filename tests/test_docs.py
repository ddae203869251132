import re
import runpy

from support.cli import ROOT


def test_reference_of_commands_and_settings_is_in_step_with_the_code():
    for page, text in runpy.run_path(ROOT / "docs/tools/reference.py")["pages"]().items():
        assert page.read_text() == text, "Run scripts/update-docs."


def test_every_page_is_linked_from_the_readme_and_every_link_leads_to_a_file():
    pages = sorted((ROOT / "docs").glob("*.md"))
    readme = (ROOT / "README.md").read_text()

    assert [page.name for page in pages if f"(docs/{page.name})" not in readme] == []
    for page in (ROOT / "README.md", *pages):
        links = re.findall(r"\]\((?!https?:|#)([^)#]+)", re.sub(r"(?s)```.*?```", "", page.read_text()))
        assert [link for link in links if not (page.parent / link).exists()] == [], page
