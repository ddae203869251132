"""A bound on the CPU time of some work, to catch what grows faster than its input."""

import sys
import time
from contextlib import contextmanager

# Coverage traces every line, which makes the same work up to this many times slower.
SLOWER_WHEN_TRACED = 5


@contextmanager
def cpu_seconds_at_most(limit):
    started = time.process_time()
    yield
    spent = time.process_time() - started
    assert spent < limit * (SLOWER_WHEN_TRACED if sys.gettrace() else 1), f"took {spent:.1f} s of CPU"
