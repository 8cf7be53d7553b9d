"""The steps of action.yml, with a folder for GitHub's cache and a mock of its comments."""

import shutil
import threading
from pathlib import Path

import pytest
import yaml
from github_mock import GitHub
from workflow_steps import Job, documented_workflow, load

ACTION = load("action.yml")
OPTIMIZERS = """
def sgd(param, grad, state, t, settings):
    param -= settings["lr"] * grad

def doubled(param, grad, state, t, settings):
    param -= 2 * settings["lr"] * grad
"""


@pytest.fixture
def github():
    with GitHub() as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


class Project:
    """A user's repository, whose workflow has the action."""

    def __init__(self, root, wheel, github, folder):
        self.folder, self.cache = folder, {}
        (self.package,) = wheel.folder.glob("dist/*.whl")
        (folder / "examples").symlink_to(root / "examples")
        (folder / "mine.py").write_text(OPTIMIZERS)
        self.variables = wheel.variables | {
            "GITHUB_ACTION_PATH": root,
            "GITHUB_API_URL": github.url,
            "GITHUB_REPOSITORY": "o/r",
            "GITHUB_RUN_ID": "1",
            "GITHUB_SERVER_URL": "https://github.invalid",
            "GITHUB_STEP_SUMMARY": folder / "summary.md",
            "RUNNER_TEMP": folder,
        }

    def run(self, steps=ACTION["runs"]["steps"], **given):
        inputs = {name: one.get("default", "") for name, one in ACTION["inputs"].items()}
        inputs |= {"package": str(self.package)} | given
        event = {"token": "a token", "event": {"pull_request": {"number": 7}}}
        actions = {
            "actions/cache/restore": self.restore,
            "actions/cache/save": lambda given: self.cache.update({given["key"]: given["path"]}),
            "actions/upload-artifact": lambda given: setattr(self, "artifact", Path(given["path"])),
        }
        (self.folder / "summary.md").write_text("")
        self.job = Job(self.folder, self.variables, {"inputs": inputs, "github": event}, actions)
        code = self.job.run(*steps)
        self.summary = (self.folder / "summary.md").read_text()
        print(self.job.log)
        return code

    def probe(self, **given):
        """Without pip, which takes longer than a probe."""
        steps = ACTION["runs"]["steps"]
        return self.run([step for step in steps if step.get("name") != "Install truestep"], **given)

    def restore(self, given):
        return {"cache-hit": "true" if self.cache.get(given["key"]) == given["path"] else ""}

    def uploaded(self):
        return {path.suffix for path in self.artifact.iterdir()}


@pytest.fixture
def project(root, wheel, github, tmp_path):
    return Project(root, wheel, github, tmp_path)


def test_the_documented_workflow_passes_and_comments(project, github):
    (job,) = yaml.load(documented_workflow(), yaml.BaseLoader)["jobs"].values()
    given = job["steps"][-1]["with"]
    page = Path(project.variables["GITHUB_ACTION_PATH"], "docs/ci.md").read_text()
    source = page.partition("```python\n")[2].partition("```")[0]
    (project.folder / f"{given['python'].partition(':')[0]}.py").write_text(source)
    assert project.run(**given) == 0
    assert project.uploaded() == {".html", ".md", ".xml"}
    assert project.summary.strip() == (project.artifact / "report.md").read_text().strip()
    (comment,) = github.comments
    assert project.summary.strip() in comment["body"]


@pytest.mark.bulk
def test_a_commands_finding_fails_the_job_until_it_is_allowed(project, github):
    given = {"rule": "keras.adamw", "command": "python3 'examples/adamw.py'", "seed": "5"}
    assert project.probe(**given) == 1
    assert "formula/eps-scale" in project.summary
    assert project.uploaded() == {".html", ".md", ".xml"}
    assert project.probe(**given, allow="setting/lr") == 1
    assert project.probe(**given, allow="formula/eps-scale,\nsetting/eps\n") == 0
    assert not github.comments


def test_a_python_finding_fails_the_job_until_it_is_allowed(project):
    given = {"rule": "torch.sgd", "python": "mine:doubled", "dtype": "float64"}
    assert project.probe(**given) == 1
    assert "setting/lr" in project.summary
    assert project.probe(**given, allow="setting/lr") == 0


@pytest.mark.bulk
def test_a_library_in_another_folder(project, wheel, root):
    (project.folder / "a folder").mkdir()
    build = "cc", "-shared", "-fPIC", f"-I{root}/oracle/subjects", root / "examples/adamw.c", "-lm"
    wheel.succeed(*build, "-o", project.folder / "a folder/my adamw.so")
    given = {"rule": "torch.adamw", "library": "my adamw.so", "working-directory": "a folder"}
    assert project.probe(**given) == 0


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({}, "exactly one"),
        ({"python": "mine:sgd", "command": "x"}, "exactly one"),
        ({"python": "mine:sgd", "rule": ""}, "rule"),
        ({"python": "mine:absent"}, "absent"),
        ({"python": "mine:sgd", "options": "[1]"}, "--options"),
        ({"python": "mine:sgd", "rule": "no.such"}, "no.such"),
        ({"command": "x", "comment": "yes"}, "'yes'"),
        ({"command": "x 'y"}, "command"),
        ({"command": "$(touch run); touch run"}, "$(touch"),
        ({"command": "x", "rule": "`touch run`\"'; touch run; '"}, "`touch"),
    ],
)
def test_bad_input_is_named_in_the_summary(project, given, cause):
    assert project.probe(**{"rule": "torch.sgd"} | given) == 2
    assert cause in project.summary
    assert not (project.folder / "run").exists()


@pytest.mark.parametrize("ending", ["raise SystemExit(0)", "import os; os.abort()", "1 / 0"])
def test_a_module_that_ends_the_process_is_neither_a_pass_nor_a_fail(project, ending):
    (project.folder / "ends.py").write_text(ending)
    assert project.probe(rule="torch.sgd", python="ends:step") == 4
    assert project.uploaded() == {".md"}


def test_each_name_has_one_comment_that_is_updated(project, github):
    for _ in range(150):
        github.add("someone", "<!-- truestep truestep -->")
    for name, command in ("truestep", "first"), ("--> b", "second"), ("truestep", "third"):
        assert project.probe(rule="torch.sgd", command=command, name=name, comment="true") == 2
    *theirs, one, other = (comment["body"] for comment in github.comments)
    assert theirs == ["<!-- truestep truestep -->"] * 150
    assert ("first" in one, "third" in one, "second" in other) == (False, True, True)


def test_a_refused_comment_is_only_a_warning(project, github):
    github.token = "another"
    assert project.probe(rule="torch.sgd", comment="true") == 2
    assert "::warning::" in project.job.log
    assert not github.comments


@pytest.mark.bulk
def test_its_own_checkout_is_built_once_for_each_source(project, root, tmp_path_factory):
    """The fixture has run scripts/wheel --native; here a copy of its wheel stands for that."""
    checkout = tmp_path_factory.mktemp("action")
    shutil.copytree(root / "scripts", checkout / "scripts")
    (checkout / "scripts/wheel").write_text(
        f'#!/bin/sh\necho "$1" >>built && mkdir "$2" && cp "{project.package}" "$2"'
    )
    project.variables["GITHUB_ACTION_PATH"] = checkout
    for source, builds in ("a", 1), ("a", 1), ("b", 2):
        (checkout / "source.cpp").write_text(source)
        assert project.run(rule="torch.sgd", python="mine:sgd", package="") == 0
        assert (project.folder / "built").read_text().split() == ["--native"] * builds
