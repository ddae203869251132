"""Gathers what one run says, from its status, its footers and its prose."""

from collections.abc import Iterator
from dataclasses import replace

from skillgap.formats.sentences import sentences
from skillgap.gaps.logs.footers import is_footer, read_footer
from skillgap.gaps.logs.prose import read_prose
from skillgap.gaps.logs.pull_requests import read_pull_requests
from skillgap.gaps.logs.remark import Harm, Remark
from skillgap.gaps.logs.statuses import RunStatus, status_of
from skillgap.gaps.logs.waiting import read_waiting
from skillgap.gaps.memory.log_blocks import LogBlock
from skillgap.gaps.memory.snapshot import Snapshot
from skillgap.gaps.naming.namer import Namer
from skillgap.gaps.wording.trouble import SETTLED

_SHORTEST_INSTRUCTIONS = 1000


def read_run(block: LogBlock, snapshot: Snapshot, namer: Namer) -> list[Remark]:
    remarks = _once_each(_in_entries(block, snapshot, namer))
    # A skill that keeps house reports on the agent, so its status says nothing of its own run.
    if namer.keeps_house(block.writer):
        return [*remarks, *_upkeep_in(block, namer)]
    status = status_of(block) if block.skill or not snapshot.skills else None
    if status is None or status.harm is Harm.NONE:
        return [remark for remark in remarks if not _is_news(remark, snapshot, namer)]
    if status.harm is Harm.FATAL:
        remarks = [replace(remark, harm=Harm.FATAL) if remark.is_a_cause else remark for remark in remarks]
    if query := _name_of_job(block, status, snapshot, namer):
        remark = Remark(query, "empty", status.harm, block, status.entry, status.entry.text, block.skill)
        if status.lacks_set_up:
            will_run_again = snapshot.is_switched_on(block.writer)
            remark = replace(remark, what="found nothing configured", is_lasting=will_run_again)
        remarks.append(replace(remark, is_measured=True))
    return remarks


def _in_entries(block: LogBlock, snapshot: Snapshot, namer: Namer) -> Iterator[Remark]:
    for entry in block.entries:
        if is_footer(entry.text):
            yield from read_footer(block, entry, snapshot, namer)
        yield from read_prose(block, entry, snapshot, namer)
        yield from read_pull_requests(block, entry)
        yield from read_waiting(block, entry, snapshot, namer)


def _once_each(remarks: Iterator[Remark]) -> list[Remark]:
    """An entry that says one thing again and again has said it once."""
    first: dict[tuple[object, ...], Remark] = {}
    for remark in remarks:
        first.setdefault((remark.entry.line, remark.query, remark.symptom, remark.harm), remark)
    return list(first.values())


def _upkeep_in(block: LogBlock, namer: Namer) -> Iterator[Remark]:
    """In other skills' blocks the same words are mostly news of other projects."""
    for entry in block.entries:
        for sentence in sentences(entry.text) if namer.name_upkeep(entry.text) else ():
            if name := namer.upkeep_in(sentence):
                harm = Harm.NONE if SETTLED.search(sentence) else Harm.MILD
                yield Remark(
                    name.meaning, "issue", harm, block, entry, sentence, None, what=f'reported "{name.spelling}"'
                )


def _is_news(remark: Remark, snapshot: Snapshot, namer: Namer) -> bool:
    """A skill whose instructions never name a service does not use it, so it is writing about someone else."""
    if remark.symptom not in ("source", "secret") or remark.is_measured or remark.harm is Harm.NONE:
        return False
    instructions = snapshot.skill_text(remark.skill or "")
    return len(instructions) >= _SHORTEST_INSTRUCTIONS and not namer.names(instructions, remark.query)


def _name_of_job(block: LogBlock, status: RunStatus, snapshot: Snapshot, namer: Namer) -> str | None:
    if status.lacks_set_up:
        return namer.name_plainly(block.writer)
    job = namer.name_skill(block.writer, snapshot.skill_file(block.writer).text("description"))
    # A skill that works through the repository's issues or pull requests is often left with nothing to do.
    is_idle = status.harm is Harm.MILD and job and job.startswith(("github", "pull request"))
    return None if is_idle else job
