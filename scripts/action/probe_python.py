"""Probes a Python optimizer, with the options and the exit codes of `truestep probe`."""

import argparse
import faulthandler
import json
import os
import pkgutil
import sys
from typing import Any

import truestep


def json_object(text: str) -> Any:
    options = json.loads(text)
    if not isinstance(options, dict):
        raise ValueError(text)
    return options


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, usage=argparse.SUPPRESS)
    parser.add_argument("subject", help="module:name")
    parser.add_argument("--rule", required=True)
    parser.add_argument("--dtype", default="float32")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--options", type=json_object)
    parser.add_argument("--allow", action="append", default=[])
    parser.add_argument("--html", "--junit", "--markdown", action="append", dest="files")
    given = parser.parse_args()

    faulthandler.enable()
    sys.path[0] = os.getcwd()  # as for python -m
    try:
        subject = pkgutil.resolve_name(given.subject)
    except (ImportError, AttributeError, ValueError) as error:
        parser.error(f"cannot load {given.subject!r}, which must be module:name: {error}")
    try:
        report = truestep.probe(
            subject,
            given.rule,
            dtypes=[given.dtype],
            options=given.options,
            seed=given.seed,
            allow=given.allow,
        )
    except truestep.InputError as error:
        parser.error(str(error))
    print(report)
    for file in given.files:
        report.save(file)
    return 0 if report.ok else 1 if report.verdict == "fail" else 3


if __name__ == "__main__":
    sys.exit(main())
