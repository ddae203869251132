"""The old place of `Request`."""

from skillgap.proposals.job import Request as Request
