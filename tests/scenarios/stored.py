"""The runs in tests/stored, each as an earlier commit wrote it."""

import tarfile

from harness import ROOT

ARCHIVES = ROOT / "tests" / "stored"
COMMITS = sorted(path.name.removesuffix(".tar.xz") for path in ARCHIVES.glob("*.tar.xz"))


def unpack(commit):
    """Into the test's folder: run and run.json, and imported and imported.json if it has them."""
    with tarfile.open(ARCHIVES / f"{commit}.tar.xz") as archive:
        archive.extractall()
