"""actionlint, with ShellCheck, on the workflows and on the action's steps."""

import json
import os
import re
import subprocess

import pytest
import yaml
from workflow_steps import ROOT, Job, documented_workflow, load, wheels_step


def action_as_a_workflow():
    """actionlint reads only an action's inputs, so its steps are given to it as a job's."""
    action = load("action.yml")
    inputs = {name: {"type": "string"} for name in action["inputs"]}
    outputs = {name: output["value"] for name, output in action["outputs"].items()}
    job = {"runs-on": "ubuntu-24.04", "outputs": outputs, "steps": action["runs"]["steps"]}
    return yaml.dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"action": job}})


WORKFLOWS = {path.stem: path.read_text() for path in ROOT.glob(".github/workflows/*")} | {
    "documented": documented_workflow(),
    "action": action_as_a_workflow(),
}


def findings(workflow, project):
    """In a project that has truestep as a submodule."""
    subprocess.run(["git", "init", "--quiet", project], check=True)
    (project / "truestep").symlink_to(ROOT)
    (project / ".github/workflows").mkdir(parents=True)
    (project / ".github/workflows/linted.yml").write_text(workflow)
    command = "actionlint", "-format", "{{json .}}"
    return json.loads(subprocess.run(command, cwd=project, stdout=subprocess.PIPE).stdout)


@pytest.mark.parametrize("name", WORKFLOWS)
def test_there_is_no_finding(name, tmp_path):
    assert findings(WORKFLOWS[name], tmp_path) == []


@pytest.mark.parametrize(
    ("name", "right", "wrong", "kind"),
    [
        ("documented", " rule:", " rules:", "action"),
        ("action", "inputs.package }}", "inputs.packages }}", "expression"),
        ("action", '"$CODE"', "$CODE", "shellcheck"),
        ("wheels", "needs: try", "needs: tried", "job-needs"),
    ],
)
def test_a_planted_fault_is_found(name, right, wrong, kind, tmp_path):
    found = findings(WORKFLOWS[name].replace(right, wrong), tmp_path)
    assert {finding["kind"] for finding in found} == {kind}


def test_no_expression_is_pasted_into_a_script():
    for workflow in WORKFLOWS.values():
        for job in yaml.safe_load(workflow)["jobs"].values():
            assert not [step for step in job["steps"] if "${{" in step.get("run", "")]


def test_only_the_versions_own_tag_is_built(tmp_path):
    version = re.search(r"truestep VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
    for tag, code in (f"v{version}", 0), (f"v{version}1", 1), (f"v{version[:-2]}", 1):
        variables = os.environ | {"RUNNER_TEMP": tmp_path, "GITHUB_REF_NAME": tag}
        job = Job(ROOT, variables, {"github": {"ref_type": "tag"}})
        assert job.run(wheels_step("Require the tag to be the version")) == code


def test_the_published_readme_links_to_the_repository(tmp_path):
    readme = (ROOT / "README.md").read_text() + "![a](docs/a.svg) [b](https://b.invalid) [c](#c)"
    (tmp_path / "README.md").write_text(readme)
    place = {
        "GITHUB_SERVER_URL": "https://a.invalid",
        "GITHUB_REPOSITORY": "o/r",
        "GITHUB_SHA": "1",
    }
    job = Job(tmp_path, os.environ | place | {"RUNNER_TEMP": tmp_path})
    assert job.run(wheels_step("Make the README's links work on PyPI")) == 0
    published = (tmp_path / "README.md").read_text()
    links = re.findall(r"\]\((.*?)\)", published)
    assert links[-3:] == ["https://a.invalid/o/r/raw/1/docs/a.svg", "https://b.invalid", "#c"]
    assert all(link.startswith(("https://", "#")) for link in links)
    assert re.sub(r"https://a.invalid/o/r/(raw|blob)/1/", "", published) == readme
