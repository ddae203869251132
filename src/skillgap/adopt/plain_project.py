"""What `init` proposes for a plain project."""

from collections import defaultdict
from contextlib import suppress

from skillgap.changes.locked import read_locked, view_of_files
from skillgap.errors import InputError
from skillgap.layouts.layout import Layout, read_trust_list
from skillgap.sources.catalog import parse_recorded_source

# Two for coding and documents, and then those of packages' own makers, which suggestions come from.
CATALOGS = (
    "vercel-labs/agent-skills",
    "anthropics/skills",
    "supabase/agent-skills",
    "expo/skills",
    "resend/resend-skills",
    "tavily-ai/skills",
    "google/skills",
)
UNUSED_SETTINGS = frozenset({"issue_categories", "priority_sections", "secrets", "programs", "category"})


def untrusted_sources(layout: Layout) -> dict[str, list[str]]:
    """The skills that are already there, by each repository on GitHub that the trust list lacks."""
    trust, skills = read_trust_list(layout), defaultdict(list)
    for locked in read_locked(view_of_files(layout)):
        with suppress(InputError):
            source = parse_recorded_source(locked.entry.source_repo or "", layout.root)
            if source.on_github and not locked.unfollowable and source.name not in trust:
                skills[source.name.lower()].append(locked.name)
    return dict(sorted(skills.items()))
