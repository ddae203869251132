"""Builds the launchers' virtual environment from the hashed requirements. Standard library only."""

import fcntl
import shutil
import subprocess
import sys
from pathlib import Path

REQUIREMENTS = Path(__file__).resolve().parent.parent / "requirements"
# The embedding packages have no wheels for some platforms, and skillgap works without them.
FALLBACK = {"semantic": "base"}


def install(name: str, venv: Path, uv: str | None) -> bool:
    shutil.rmtree(venv, ignore_errors=True)
    python = str(venv / "bin" / "python")
    pinned = ["--quiet", "--require-hashes", "--no-deps", "--only-binary", ":all:", "-r", f"{REQUIREMENTS / name}.txt"]
    if uv:
        create = [uv, "venv", "--quiet", "--no-project", "--python", sys.executable, str(venv)]
        fill = [uv, "pip", "install", "--python", python, *pinned]
    else:
        create = [sys.executable, "-m", "venv", str(venv)]
        fill = [python, "-m", "pip", "install", "--disable-pip-version-check", "--no-compile", *pinned]
    return all(subprocess.run(command, check=False).returncode == 0 for command in (create, fill))


def build(name: str, venv: Path) -> None:
    wanted = (REQUIREMENTS / f"{name}.txt").read_bytes()
    stamp = venv / "built-from.txt"
    if (venv / "bin" / "python").exists() and stamp.exists() and stamp.read_bytes() == wanted:
        return
    sys.stderr.write(f"Setting up {venv} (first use only) ...\n")
    uv = shutil.which("uv")
    # uv ignores pip's configuration, so behind a private index only pip may get through.
    if not (uv and install(name, venv, uv)) and not install(name, venv, None):
        if name not in FALLBACK or not install(FALLBACK[name], venv, uv):
            sys.exit(f"Could not install requirements/{name}.txt; the cause is above. Mend it and run this again.")
        sys.stderr.write(f"The embedding packages did not install, so words alone match. Delete {venv} to try again.\n")
    stamp.write_bytes(wanted)


def main() -> None:
    name, venv = sys.argv[1], Path(sys.argv[2])
    try:
        venv.parent.mkdir(parents=True, exist_ok=True)
        with (venv.parent / f"{name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            build(name, venv)
    except OSError as error:
        sys.exit(f"Could not set up {venv}: {error.strerror}. Set SKILLGAP_ENV_DIR to a folder that you can write.")


if __name__ == "__main__":
    main()
