"""add_licences.py DIST_INFO DEBIAN_PACKAGE...

Adds to an unpacked wheel the licences of others' code in it: the shared libraries that auditwheel
copied, nanobind, and the libraries among the given packages, whose headers are compiled in.
"""

import json
import re
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

NOTICE = """\
This wheel holds code of the projects below. Each has its licence in this folder.
The shared libraries in lowtide.libs are Debian's or Ubuntu's builds, changed only in their names
and search paths. You may replace them. `apt-get source NAME=VERSION` gives the source of each.

"""
COMMON_LICENCES = Path("/usr/share/common-licenses")


def copied_packages(dist_info: Path) -> list[str]:
    listed = json.loads((dist_info / "sboms/auditwheel.cdx.json").read_text())["components"]
    packages = [each["name"] for each in listed if each["purl"].startswith("pkg:deb/")]
    if len(packages) != len(list(dist_info.parent.glob("lowtide.libs/*"))):
        sys.exit("A library in the wheel is from no Debian package, so its licence is not known.")
    return packages


def add_debian_licence(package: str, folder: Path) -> str:
    """Returns the name and version of the package's source."""
    query = ["dpkg-query", "--show", "--showformat=${source:Package} ${source:Version}\n", package]
    source = subprocess.check_output(query, text=True).splitlines()[0]
    text = Path("/usr/share/doc", package, "copyright").read_text(encoding="utf-8")
    (folder / f"{source.split()[0]}.txt").write_text(text, encoding="utf-8")
    # Debian refers to the common licences instead of repeating them.
    for name in re.findall(rf"{COMMON_LICENCES}/([\w.-]*\w)", text):
        shutil.copy(COMMON_LICENCES / name, folder)
    return source


def add_nanobind_licence(folder: Path) -> str:
    distribution = metadata.distribution("nanobind")
    files = {file.name: file for file in distribution.files or []}
    of_hash_map = files["robin_map.h"].read_text().partition("#ifndef")[0]
    text = f"{files['LICENSE'].read_text()}\nnanobind includes tsl::robin_map:\n\n{of_hash_map}"
    (folder / "nanobind.txt").write_text(text, encoding="utf-8")
    return f"nanobind {distribution.version}"


def main() -> None:
    dist_info = Path(sys.argv[1])
    folder = dist_info / "licenses/third-party"
    folder.mkdir(parents=True)
    compiled_in = [name for name in sys.argv[2:] if name.startswith("lib") or name.endswith("-dev")]
    sources = {
        add_debian_licence(package, folder) for package in compiled_in + copied_packages(dist_info)
    }
    sources.add(add_nanobind_licence(folder))
    (folder / "README.txt").write_text(NOTICE + "".join(f"{each}\n" for each in sorted(sources)))


if __name__ == "__main__":
    main()
