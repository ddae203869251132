"""What a run says of the agent's own pull requests: those that it cannot open, and those that nobody merges."""

from collections.abc import Iterator

from skillgap.gaps.logs.remark import Harm, Remark
from skillgap.gaps.memory.log_blocks import LogBlock, LogEntry
from skillgap.gaps.wording.github import MERGING, rights_reported, waits_reported

# Every pull request awaits review for a while, so that alone is mild.
_HARM_OF_WAITING = {"none": Harm.NONE, "awaiting": Harm.MILD, "stalled": Harm.PLAIN}


def read_pull_requests(block: LogBlock, entry: LogEntry) -> Iterator[Remark]:
    for sentence, state in waits_reported(entry.text):
        yield Remark(MERGING, "unmerged", _HARM_OF_WAITING[state], block, entry, sentence, None)
    for report in rights_reported(entry.text):
        query, what = report.right.query, report.right.what
        if report.sentence is None:
            yield Remark(query, "no-pull-request", Harm.NONE, block, entry, entry.text, None)
        else:
            said = (block, entry, report.sentence, block.skill, report.secret, what)
            yield Remark(query, "no-pull-request", Harm.FATAL, *said, is_lasting=True)
