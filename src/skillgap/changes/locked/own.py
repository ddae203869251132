"""The former name of `Locked`."""

from skillgap.changes.locked.locked import Locked

OwnEntry = Locked
