"""Puts a pinned collection into .cache/collections, out of an `ansible` wheel, so that pip is all it takes."""

import hashlib
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from tests.lab.binaries import CACHE

_ANSIBLE_15 = ("ansible==15.0.0", "c15fa794d926523f0794625ccc4021fe5d799eed1fd60be110e20922fc9086e1")
# They hold kubernetes.core 6.6.0, awx.awx 24.6.1, and community.general for the benchmark and the firmware recipe.
WHEELS = {
    "kubernetes/core": _ANSIBLE_15,
    "community/general": _ANSIBLE_15,
    "awx/awx": ("ansible==12.3.0", "cd156f82fa87f7a899212b0efa9f7ca3a24d609212de9f78428a572eb01e5414"),
}


def main(collection):
    requirement, sha256 = WHEELS[collection]
    folder = f"ansible_collections/{collection}/"
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        # The wheel asks for a newer Python than the collection needs.
        flags = ["--quiet", "--no-deps", "--python-version=3.13", f"--dest={scratch}"]
        subprocess.run([sys.executable, "-m", "pip", "download", *flags, requirement], check=True)
        (wheel,) = Path(scratch).glob("*.whl")
        if hashlib.sha256(wheel.read_bytes()).hexdigest() != sha256:
            sys.exit(f"{wheel.name} is not the pinned file. Check pip's index.")
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(scratch, [name for name in archive.namelist() if name.startswith(folder)])
        target = CACHE / "collections" / folder
        shutil.rmtree(target, ignore_errors=True)
        shutil.move(Path(scratch) / folder, target)


if __name__ == "__main__":
    main(*sys.argv[1:])
