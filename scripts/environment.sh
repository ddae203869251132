# shellcheck shell=sh
# Sourced by the launchers, with $root set to the checkout.

# Sets $venv to an environment that holds requirements/$1.txt, building it first if need be.
# Without a build this starts one small process, which keeps `skillgap gaps` quick.
use_environment() {
  venv="${SKILLGAP_ENV_DIR:-${root:?}/.skillgap}/$1"
  if [ -x "$venv/bin/python" ] && cmp -s "$root/requirements/$1.txt" "$venv/built-from.txt"; then
    return
  fi
  for python in python3 python3.14 python3.13 python3.12 python3.11 python; do
    if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      "$python" -I "$root/scripts/build_environment.py" "$1" "$venv" >&2 </dev/null || exit 1
      return
    fi
  done
  echo "skillgap needs Python 3.11 or later, and found none on PATH." >&2
  exit 1
}
