"""Runs the steps of action.yml and of the workflows from their YAML, as GitHub's runner would."""

import json
import re
import subprocess
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parent.parent


def load(path):
    """Every scalar stays a string, as GitHub's inputs are; and `on` is not a truth value."""
    return yaml.load((ROOT / path).read_text(), yaml.BaseLoader)


def documented_workflow():
    return re.search(r"```yaml\n(.*?)```", (ROOT / "docs/ci.md").read_text(), re.DOTALL)[1]


def wheels_step(name):
    jobs = load(".github/workflows/wheels.yml")["jobs"].values()
    (step,) = (step for job in jobs for step in job["steps"] if step.get("name") == name)
    return step


class Job:
    """`actions` has a function for each step with `uses`: from its arguments to its outputs."""

    def __init__(self, folder, variables, context=None, actions=None):
        self.folder, self.variables = folder, variables
        self.context, self.actions = {"steps": {}, **(context or {})}, actions
        self.log = ""

    def value(self, expression):
        """Of the few forms of expression that our files have."""
        if " && " in expression:
            return all(map(self.value, expression.split(" && ")))
        if compared := re.fullmatch(r"(\S+) ([=!])= '(.*)'", expression):
            return (self.value(compared[1]) == compared[3]) == (compared[2] == "=")
        if inner := re.fullmatch(r"toJSON\((.*)\)", expression):
            return json.dumps(self.value(inner[1]))
        assert re.fullmatch(r"[\w.-]+", expression), expression
        found = self.context
        for key in expression.split("."):
            found = (found or {}).get(key, "")
        return found

    def expand(self, text):
        return re.sub(r"\$\{\{ (.*?) }}", lambda found: str(self.value(found[1])), text)

    def expand_all(self, texts):
        return {name: self.expand(text) for name, text in texts.items()}

    def run(self, *steps):
        """The exit code of the first step that fails, or 0."""
        for step in steps:
            if "if" in step and not self.value(step["if"]):
                continue
            if "uses" in step:
                action = self.actions[step["uses"].partition("@")[0]]
                code, outputs = 0, action(self.expand_all(step["with"]))
            else:
                code, outputs = self.run_script(step)
            self.context["steps"][step.get("id")] = {"outputs": outputs}
            if code:
                return code
        return 0

    def run_script(self, step):
        outputs = Path(self.variables["RUNNER_TEMP"], "outputs")
        outputs.write_text("")
        result = subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", self.expand(step["run"])],
            cwd=self.folder / self.expand(step.get("working-directory", ".")),
            env=self.variables | self.expand_all(step.get("env", {})) | {"GITHUB_OUTPUT": outputs},
            capture_output=True,
            text=True,
        )
        self.log += result.stdout + result.stderr
        return result.returncode, dict(x.split("=", 1) for x in outputs.read_text().splitlines())
