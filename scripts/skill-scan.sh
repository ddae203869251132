#!/bin/sh
# Launcher for `skillgap scan`.
exec "$(dirname -- "$0")/../bin/skillgap" scan "$@"
