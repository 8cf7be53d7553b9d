"""Keeps the report in one comment on the pull request."""

import itertools
import json
import os
from pathlib import Path
from typing import Any
from urllib.parse import quote
from urllib.request import Request, urlopen

AUTHOR = "github-actions[bot]"
LONGEST_REPORT = 60_000  # GitHub takes 65,536 characters


def call(method: str, path: str, body: str | None = None) -> Any:
    request = Request(
        f"{os.environ['GITHUB_API_URL']}/repos/{os.environ['GITHUB_REPOSITORY']}/issues/{path}",
        data=None if body is None else json.dumps({"body": body}).encode(),
        headers={
            "Authorization": f"Bearer {os.environ['TOKEN']}",
            "Content-Type": "application/json",
        },
        method=method,
    )
    with urlopen(request, timeout=60) as response:
        return json.load(response)


def find_comment(comments: str, marker: str) -> int | None:
    """Anyone can type the marker, so the author must be the workflow too."""
    pages = (call("GET", f"{comments}?per_page=100&page={page}") for page in itertools.count(1))
    for comment in itertools.chain.from_iterable(itertools.takewhile(bool, pages)):
        if comment["body"].startswith(marker) and comment["user"]["login"] == AUTHOR:
            return int(comment["id"])
    return None


def main() -> None:
    marker = f"<!-- truestep {quote(os.environ['NAME'])} -->"
    run = "{GITHUB_SERVER_URL}/{GITHUB_REPOSITORY}/actions/runs/{GITHUB_RUN_ID}".format(
        **os.environ
    )
    report = Path(os.environ["FOLDER"], "report.md").read_text(encoding="utf-8")
    body = f"{marker}\n[The whole report, and its HTML page]({run})\n\n{report[:LONGEST_REPORT]}"
    comments = f"{os.environ['PULL_REQUEST']}/comments"
    try:
        if earlier := find_comment(comments, marker):
            call("PATCH", f"comments/{earlier}", body)
        else:
            call("POST", comments, body)
    except OSError as error:  # the verdict alone decides the job
        print(
            f"::warning::truestep could not comment ({error}). The job needs the permission "
            "pull-requests: write, which a pull request from a fork never has."
        )


if __name__ == "__main__":
    main()
