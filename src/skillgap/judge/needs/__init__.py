"""Gate 2: what a skill needs in order to do its main job, and whether the runner has it."""

from skillgap.judge.needs.assess import assess_runtime
from skillgap.judge.needs.bundled import tells_of_needs
from skillgap.judge.needs.hosts import hosts_named
from skillgap.judge.needs.runner import Runner, read_runner

__all__ = ["Runner", "assess_runtime", "hosts_named", "read_runner", "tells_of_needs"]
