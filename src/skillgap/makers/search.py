"""Reads the makers' catalogs, and picks one skill of each."""

from collections.abc import Collection, Mapping, Sequence
from datetime import date

from skillgap.answers.steps import add_command
from skillgap.catalogs.search import CatalogSearch, Found
from skillgap.formats.ledger import Suggestion
from skillgap.judge.gates import score_recency
from skillgap.layouts.installed import read_installed
from skillgap.layouts.layout import Layout, read_trust_list
from skillgap.makers.packages import Package
from skillgap.makers.subject import skills_about
from skillgap.model import Skill
from skillgap.scan import scan_files
from skillgap.sources.catalog import Catalog

_MOST_SCANNED = 3


def find_suggestions(
    layout: Layout, makers: Mapping[Catalog, Sequence[Package]], proposed: Collection[str], today: date
) -> tuple[dict[str, Suggestion], list[str]]:
    """By the skill's name, and why any catalog could not be read."""
    found, installed, trust = CatalogSearch(list(makers)).search([]), read_installed(layout), read_trust_list(layout)
    suggestions = {}
    for name, source in found.sources.items():
        # A catalog that moved to another account is no longer its maker's.
        owner = name.partition("/")[0]
        packages = [package for listed in makers.values() for package in listed if package.maker_among(owner)]
        if not packages or not score_recency(source.origin, today)[0]:
            continue
        about = skills_about(packages, packages[0].maker_among(owner) or "", source.skills)
        # Whoever took or declined one of these has seen the others.
        if any(installed.has(skill) or skill.name in proposed for skill, _ in about):
            continue
        if best := next((pair for pair in about[:_MOST_SCANNED] if _is_sound(pair[0], found)), None):
            skill, package = best
            caution = "" if name in trust else " That source is not on your trust list: read the skill first."
            # An at sign would have to be disguised, lest it mention someone.
            listed = package.name.removeprefix("@")
            text = f"{package.manifest} lists {listed}, and {name} has the skill {skill.name} for it.{caution}"
            suggestions[skill.name] = Suggestion(text, add_command(skill, layout.root))
    return suggestions, list(found.failed.values())


def _is_sound(skill: Skill, found: Found) -> bool:
    bundle = found.bundle(skill)
    if isinstance(bundle, str) or bundle.lacks:
        return False
    return not any(finding.severity == "HIGH" for finding in scan_files(bundle.files))
