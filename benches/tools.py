"""Building trueup, and fetching the peers and the test project."""

import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
CARGO_PEERS = {"mergiraf": "0.20.0", "weave-driver": "0.7.0"}


def call(*command: str | Path) -> None:
    subprocess.run(command, check=True, cwd=PROJECT, stdout=sys.stderr)


def build() -> Path:
    call("cargo", "build", "--release", "--locked")
    return PROJECT / "target/release"


def install_peers(folder: Path) -> list[Path]:
    """Return the folders that hold them."""
    if not (folder / "venv/bin/prek").exists():
        call(sys.executable, "-m", "venv", folder / "venv")
        call(folder / "venv/bin/pip", "install", "--quiet", "ruff", "prek")
    for name, version in CARGO_PEERS.items():
        if not (folder / "bin" / name).exists():
            call("cargo", "install", "--locked", "--root", folder, f"{name}@{version}")
    return [folder / "bin", folder / "venv/bin"]


def django(folder: Path) -> Path:
    """Return the archive of Django's source distribution."""
    if not any(folder.glob("?jango-5.2.tar.gz")):
        download = ["download", "--quiet", "--no-deps", "--no-binary", "django", "django==5.2"]
        call(folder / "venv/bin/pip", *download, "--dest", folder)
    return next(folder.glob("?jango-5.2.tar.gz"))
