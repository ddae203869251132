"""The checks of `doctor` that only a plain project needs."""

from skillgap.adopt.diagnosis import Diagnosis
from skillgap.adopt.plain_project import untrusted_sources
from skillgap.changes.reviewing.checks import some
from skillgap.errors import InputError
from skillgap.host.git import Git
from skillgap.layouts.layout import Layout


def check_folders(layout: Layout) -> Diagnosis:
    check = "Skill folders"
    try:
        link = "".join(f", with a link from {link.rpartition('/')[0]}" for link in layout.links_to("NAME"))
    except InputError as error:
        return Diagnosis(check, "problem", f"{error}.", "Make it a folder of the repository.")
    paths = {folder.relative_to(layout.root).as_posix(): folder for folder in layout.skill_folders()}
    if dangling := [path for path, folder in paths.items() if not folder.exists()]:
        fix = "Run `skillgap restore` if a lock has them, or else delete the links."
        return Diagnosis(check, "problem", f"These links lead nowhere: {some(dangling)}.", fix)
    git = Git(layout.root)
    if unseen := [path for path, folder in paths.items() if not git.ask("ls-files", "--", str(folder.resolve()))]:
        detail = f"Git does not track {some(unseen)}, so the jobs do not see them."
        return Diagnosis(check, "unknown", detail, "Commit those that the whole project should have.")
    detail = f"This plain project has {len(layout.switched_on())} skill(s). A new one goes into {layout.skills_folder}"
    return Diagnosis(check, "ok", f"{detail}{link}.")


def check_sources(layout: Layout) -> Diagnosis:
    check = "Sources of installed skills"
    try:
        untrusted = list(untrusted_sources(layout))
    except InputError as error:
        return Diagnosis(check, "problem", str(error), "Mend or restore the file.")
    if not untrusted:
        return Diagnosis(check, "ok", "None is missing from the trust list.")
    fix = f"Add those that you trust to {layout.trust_file}."
    return Diagnosis(check, "unknown", f"No update is proposed from {some(untrusted)}: not trusted.", fix)
