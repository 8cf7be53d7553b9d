import json
import os
import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
EXIT_CODES = {"pass": 0, "fail": 1, "inconclusive": 3}


@pytest.hookimpl(tryfirst=True)  # before -m selects
def pytest_collection_modifyitems(items):
    seen = Counter()
    for item in (item for item in items if item.get_closest_marker("sliced")):
        if seen[item.function] % 5:
            item.add_marker("bulk")
        seen[item.function] += 1


class Command:
    """The built truestep, or the one that TRUESTEP names."""

    path = os.environ.get("TRUESTEP", str(ROOT / "build/dev/truestep"))

    def __call__(self, *arguments, timeout=300, **options):
        return subprocess.run(
            [self.path, *map(str, arguments)],
            capture_output=True,
            text=True,
            errors="replace",
            timeout=timeout,
            check=False,
            **options,
        )

    def json(self, *arguments):
        result = self(*arguments, "--json")
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    def check(self, trace, rule=None, *arguments):
        result = self("check", trace, *(["--rule", rule] if rule else []), *arguments, "--json")
        assert result.returncode in EXIT_CODES.values(), result.stderr
        report = json.loads(result.stdout)
        assert result.returncode == EXIT_CODES[report["verdict"]]
        return report

    def error(self, *arguments):
        result = self(*arguments, "--json")
        assert result.returncode == 2, result.stdout + result.stderr
        return json.loads(result.stdout)["error"]


@pytest.fixture(scope="session")
def truestep():
    return Command()


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def nvcc():
    """The dev build's, which the cuda stage provides."""
    cache = (ROOT / "build/dev/CMakeCache.txt").read_text()
    return re.search(r"^CMAKE_CUDA_COMPILER:\w+=(.*)$", cache, re.MULTILINE)[1]
