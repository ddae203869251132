"""The real pipeline on a built-in sample, with no token and no network."""

import os
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

from skillgap import pipeline
from skillgap.host.git import Git
from skillgap.host.process import environment_without_secrets
from skillgap.model.runs import RunReport
from skillgap.proposals.job import Request
from skillgap.sources.catalog import Catalog

SAMPLE = Path(__file__).parent / "sample"
CATALOG_AGES = {"sample-trusted": 6, "sample-stranger": 70, "sample-abandoned": 400}


def run_demo(scratch: Path) -> tuple[RunReport, str]:
    """The report, and the diff of the branch. This process forgets its secrets, so nothing can be sent."""
    harmless = environment_without_secrets("TERM", "COLORTERM", "COLUMNS", "NO_COLOR", "FORCE_COLOR")
    os.environ.clear()
    os.environ.update(harmless, SKILLGAP_MODEL="off", SKILLGAP_CACHE_DIR=str(scratch / "cache"))
    now = datetime.now(UTC)
    agent = _repository(SAMPLE / "agent", scratch / "agent", now)
    catalogs = tuple(
        Catalog(f"{owner}/skills", _repository(SAMPLE / "catalogs" / owner, scratch / owner, now - timedelta(age)))
        for owner, age in CATALOG_AGES.items()
    )
    report = pipeline.run(Request(agent, now.date(), catalogs=catalogs, push=False))
    return report, Git(agent).run("diff", "--no-color", "--no-ext-diff", f"HEAD...{report.branch or 'HEAD'}")


def _repository(files: Path, folder: Path, when: datetime) -> Path:
    shutil.copytree(files, folder, copy_function=shutil.copyfile)
    Git(folder).commit_everything("Add the sample", when)
    return folder
