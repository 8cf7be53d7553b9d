"""Probes the optimizer that the action's inputs name, and writes the job's summary and outputs.

The probe has a process of its own, so that there is a summary even if the optimizer crashes it.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

BAD_INPUT, NO_REPORT = 2, 4
KEPT_LINES = 30


def command_for(inputs: dict[str, str], folder: Path) -> list[str]:
    """Raises ValueError if the inputs do not make one."""
    if sum(bool(inputs[kind]) for kind in ("python", "command", "library")) != 1:
        raise ValueError("give exactly one of the inputs python, command and library")
    if not inputs["rule"]:
        raise ValueError("give the input rule, such as torch.adamw")
    if inputs["options"] and not inputs["python"]:
        raise ValueError("the input options goes with the input python")
    if inputs["comment"] not in ("true", "false"):
        raise ValueError(f"the input comment is true or false, not {inputs['comment']!r}")
    shared = [f"--{name}={inputs[name]}" for name in ("rule", "dtype", "seed") if inputs[name]]
    shared += [f"--allow={one}" for one in inputs["allow"].replace(",", " ").split()]
    for option, ending in ("html", "html"), ("junit", "xml"), ("markdown", "md"):
        shared.append(f"--{option}={folder}/report.{ending}")
    if inputs["python"]:
        script = str(Path(__file__).with_name("probe_python.py"))
        options = f"--options={inputs['options'] or '{}'}"
        return [sys.executable, script, *shared, options, "--", inputs["python"]]
    if inputs["library"]:
        return ["truestep", "probe", *shared, f"--library={inputs['library']}"]
    try:
        words = shlex.split(inputs["command"].replace("\\\n", ""))
    except ValueError as error:
        raise ValueError(f"the input command cannot be split into words: {error}") from None
    return ["truestep", "probe", *shared, "--", *words]


def run(inputs: dict[str, str], folder: Path) -> tuple[int, str]:
    """The exit code, and the standard error."""
    try:
        command = command_for(inputs, folder)
        result = subprocess.run(command, stderr=subprocess.PIPE, text=True, errors="replace")
    except (ValueError, OSError) as error:
        return BAD_INPUT, str(error)
    return result.returncode, result.stderr


def append(variable: str, text: str) -> None:
    with open(os.environ[variable], "a", encoding="utf-8") as file:
        print(text, file=file)


def main() -> None:
    inputs = {name: value.strip() for name, value in json.loads(os.environ["INPUTS"]).items()}
    folder = Path(tempfile.mkdtemp(prefix="truestep-", dir=os.environ["RUNNER_TEMP"]))
    code, errors = run(inputs, folder)
    print(errors, file=sys.stderr)
    report = folder / "report.md"
    if not report.exists() or code not in (0, 1, 3):  # a module may exit with 0 as it is imported
        last = "\n".join([*errors.splitlines()[-KEPT_LINES:], f"exit code {code}"])
        text = f"### truestep reached no verdict\n\n{textwrap.indent(last, '    ')}\n"
        report.write_text(text, encoding="utf-8")
        code = BAD_INPUT if code == BAD_INPUT else NO_REPORT
    append("GITHUB_STEP_SUMMARY", report.read_text(encoding="utf-8"))
    append("GITHUB_OUTPUT", f"exit-code={code}\nfolder={folder}")


if __name__ == "__main__":
    main()
