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


def read_run(block: LogBlock, snapshot: Snapshot, namer: Namer) -> list[Remark]:
    # An entry that says one thing again and again has said it once.
    found = _in_entries(block, snapshot, namer)
    remarks = list({(r.entry.line, r.query, r.symptom, r.harm): r for r in reversed(list(found))}.values())[::-1]
    # A skill that keeps house reports on the agent, so its status says nothing of its own run.
    if namer.keeps_house(block.writer):
        return [*remarks, *_upkeep_in(block, namer)]
    if (status := status_of(block)) is None or (block.skill is None and snapshot.skills):
        return remarks
    if status.harm is Harm.FATAL:
        remarks = [replace(remark, harm=Harm.FATAL) if _is_a_cause(remark) else remark for remark in remarks]
    if status.harm is not Harm.NONE and (query := _name_of_job(block, status, snapshot, namer)):
        remark = Remark(query, "empty", status.harm, block, status.entry, status.entry.text, block.skill)
        if status.lacks_set_up:
            will_run_again = snapshot.is_switched_on(block.writer)
            remark = replace(remark, what="had nothing set up to work on", is_lasting=will_run_again)
        remarks.append(replace(remark, is_measured=True))
    return remarks


def _in_entries(block: LogBlock, snapshot: Snapshot, namer: Namer) -> Iterator[Remark]:
    for entry in block.entries:
        if is_footer(entry.text):
            yield from read_footer(block, entry, snapshot, namer)
        yield from read_prose(block, entry, snapshot, namer)
        yield from read_pull_requests(block, entry)
        yield from read_waiting(block, entry, snapshot, namer)


def _upkeep_in(block: LogBlock, namer: Namer) -> Iterator[Remark]:
    """In other skills' blocks the same words are mostly news of other projects."""
    for entry in block.entries:
        for sentence in sentences(entry.text) if namer.name_upkeep(entry.text) else ():
            if query := namer.name_upkeep(sentence):
                harm = Harm.NONE if SETTLED.search(sentence) else Harm.MILD
                yield Remark(query, "issue", harm, block, entry, sentence, None)


def _is_a_cause(remark: Remark) -> bool:
    return remark.symptom in ("source", "secret") and remark.harm is not Harm.NONE


def _name_of_job(block: LogBlock, status: RunStatus, snapshot: Snapshot, namer: Namer) -> str | None:
    if status.lacks_set_up:
        return namer.name_plainly(block.writer)
    return namer.name_skill(block.writer, snapshot.skill_file(block.writer).text("description"))
