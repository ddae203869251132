"""What a skill needs in order to do its main job, whether the runner has it (gate 2), and what it may be given."""

from skillgap.judge.needs.assess import assess_runtime, only_missing_secret
from skillgap.judge.needs.credentials import Credential, sensitive_credentials
from skillgap.judge.needs.grants import hosts_named, needed_secrets, secrets_to_grant
from skillgap.judge.needs.reading import tells_of_needs
from skillgap.judge.needs.runner import Runner, read_runner
from skillgap.judge.needs.setup import ToConfigure, is_scheduled_job, things_to_configure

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
