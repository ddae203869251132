"""What a skill needs in order to do its main job, whether the runner has it (gate 2), and what it may be given."""

from skillgap.judge.needs.assess import assess_runtime, only_missing_secret
from skillgap.judge.needs.bundled import tells_of_needs
from skillgap.judge.needs.configuration import ToConfigure, things_to_configure
from skillgap.judge.needs.credentials import Credential, sensitive_credentials
from skillgap.judge.needs.grants import needed_secrets, secrets_to_grant
from skillgap.judge.needs.hosts import hosts_named
from skillgap.judge.needs.job import is_scheduled_job
from skillgap.judge.needs.runner import Runner, read_runner

__all__ = [
    "Credential",
    "Runner",
    "ToConfigure",
    "assess_runtime",
    "hosts_named",
    "is_scheduled_job",
    "needed_secrets",
    "only_missing_secret",
    "read_runner",
    "secrets_to_grant",
    "sensitive_credentials",
    "tells_of_needs",
    "things_to_configure",
]
