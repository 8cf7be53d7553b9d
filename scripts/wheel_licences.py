"""Copies the licences of the conda packages that a wheel holds, and notes where each came from."""

import argparse
import json
import re
import shutil
from pathlib import Path
from typing import Any


def bundled_libraries(contents: Path) -> set[Path]:
    """Their places in an environment: auditwheel has added a hash to each name."""
    libraries = [*contents.glob("*.libs/*"), *contents.rglob("*.dylib")]
    return {Path("lib", re.sub(r"-[0-9a-f]{8}\.", ".", path.name)) for path in libraries}


def licence_files(environment: Path, package: dict[str, Any]) -> list[Path]:
    declared = Path(package["extracted_package_dir"], "info/licenses").rglob("*")
    installed = (environment / name for name in package["files"] if "share/licenses/" in name)
    return [path for path in (*declared, *installed) if path.is_file()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("environment", type=Path, help="the conda environment of the build")
    parser.add_argument("contents", type=Path, help="the unpacked wheel")
    parser.add_argument("output", type=Path, help="the folder for the licences")
    parser.add_argument("compiled_in", nargs="*", help="packages that leave no file in the wheel")
    arguments = parser.parse_args()

    records = arguments.environment.glob("conda-meta/*.json")
    packages = {record["name"]: record for record in (json.loads(p.read_text()) for p in records)}
    root = arguments.environment.resolve()
    owners = {root / file: name for name, package in packages.items() for file in package["files"]}
    # A link may belong to another package than its library.
    names = {owners[(root / file).resolve()] for file in bundled_libraries(arguments.contents)}
    with (arguments.output / "SOURCES").open("a") as sources:
        for name in sorted(names.union(arguments.compiled_in)):
            package = packages[name]
            files = licence_files(arguments.environment, package)
            if not files:
                raise SystemExit(f"{name} is in the wheel, and its package has no licence")
            (arguments.output / name).mkdir()
            for file in files:
                shutil.copy(file, arguments.output / name)
            origin = f"conda-forge's {package['fn']}, whose info/recipe names its source"
            print(f"{name} ({package['license']}): {origin}", file=sources)


if __name__ == "__main__":
    main()
