"""The oracle's folders import one way."""

import re

FOLDERS = [
    "envelope",
    "trace",
    "judge",
    "witness",
    "variants",
    "diagnosis",
    "report",
    "subjects",
    "probe",
    "compare",
]
PUBLIC = {"check", "record", "report", "vectors", "gtest"}


def layer(path):
    folder, _, name = path.rpartition("/")
    return FOLDERS.index(folder or "report") if folder or name == "report.h" else len(FOLDERS)


def test_each_folder_imports_only_those_before_it(root):
    oracle = root / "oracle"
    backwards = [
        f"{file.relative_to(root)} imports {header}"
        for file in oracle.glob("*/*")
        for header in re.findall(r'#include "truestep/oracle/(.*)"', file.read_text())
        if layer(header) > FOLDERS.index(file.parent.name)
    ]
    assert backwards == []
    assert {file.stem for file in oracle.glob("*.*")} == PUBLIC | {"CMakeLists"}
