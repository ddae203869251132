"""Getting started: `init`, `doctor` and `demo`."""
