"""What a remote catalog costs just below the limits, and far past them."""

from collections.abc import Iterator

from skillgap.bench.generate import skill_files
from skillgap.bench.rig import MEMORY_LIMIT, Figure, Rig, usage
from skillgap.host.git import Git
from skillgap.sources.limits import REMOTE_LIMITS

_REFUSAL_SECONDS = 5


def limits(rig: Rig) -> Iterator[Figure]:
    used = usage(rig.find([_largest_catalog(rig)]), rig.empty_cache(model=True))
    work = f"cold find with the model, {REMOTE_LIMITS.skills:,} skills among {REMOTE_LIMITS.entries:,} files"
    yield Figure(work, str(used), f"under {MEMORY_LIMIT} MB", used.peak_megabytes < MEMORY_LIMIT)

    used = usage(rig.find([_endless_catalog(rig)]), rig.empty_cache(), good=(1,))
    met = used.cpu_seconds <= _REFUSAL_SECONDS and used.peak_megabytes < MEMORY_LIMIT
    yield Figure("refusing a catalog of a billion files", str(used), f"within {_REFUSAL_SECONDS} s", met)


def _largest_catalog(rig: Rig) -> str:
    """Its descriptions and skill files also come to about nine tenths of their limits."""
    git = _new_repository(rig)
    stream = [b"blob\nmark :1\ndata 0\ncommit refs/heads/main\ncommitter Bench <> now\ndata 0\n"]
    for path, content in skill_files(REMOTE_LIMITS.skills, "l", sentences=6, steps=95):
        stream.append(b"M 100644 inline %s\ndata %d\n%s\n" % (path.encode(), len(content), content))
        others = range(REMOTE_LIMITS.entries // REMOTE_LIMITS.skills - 1)
        stream += [f"M 100644 :1 {path.removesuffix('SKILL.md')}{'notes-' * 10}{n}.txt\n".encode() for n in others]
    git.run("fast-import", "--quiet", "--date-format=now", stdin=b"".join(stream))
    return git.folder.as_uri()


def _endless_catalog(rig: Rig) -> str:
    """Nine folders, each of which holds the next one ten times."""
    git = _new_repository(rig)
    kind, child = "100644 blob", git.run("hash-object", "-w", "--stdin")
    for _ in range(9):
        rows = "".join(f"{kind} {child}\t{number}\n" for number in range(10))
        kind, child = "040000 tree", git.run("mktree", stdin=rows.encode())
    git.run("update-ref", "refs/heads/main", git.run("commit-tree", child, "-m", "Add the catalog"))
    return git.folder.as_uri()


def _new_repository(rig: Rig) -> Git:
    git = Git(rig.new_folder())
    git.run("init", "--quiet", "--bare", "--initial-branch=main", "--template=")
    return git
