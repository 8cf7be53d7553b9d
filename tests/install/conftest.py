import os
import shutil

import pytest
from commands import AUTHOR, Environment, succeed


@pytest.fixture(scope="session")
def repository(root, tmp_path_factory):
    """The URL of the working tree, committed under the tag `pinned`."""
    folder = tmp_path_factory.mktemp("repository")
    succeed("git", "init", folder)
    git = "git", *AUTHOR, f"--git-dir={folder}/.git", f"--work-tree={root}"
    for command in ["add", "--all"], ["commit", "-m", "All"], ["tag", "pinned"]:
        succeed(*git, *command)
    return folder.as_uri()


@pytest.fixture(scope="session")
def compilers(nvcc):
    """Named as in the dev build, so that ccache has nearly every object."""
    return {"CXX": "c++", "CUDACXX": nvcc}


@pytest.fixture(scope="session")
def wheel(root, request, tmp_path_factory):
    """An environment with a new wheel, or the one that TRUESTEP_WHEEL names. It is in dist/."""
    made = Environment(tmp_path_factory.mktemp("wheel"))
    if given := os.environ.get("TRUESTEP_WHEEL"):
        (made.folder / "dist").mkdir()
        path = shutil.copy(given, made.folder / "dist")
    else:
        variables = os.environ | request.getfixturevalue("compilers")
        path = succeed(root / "scripts/wheel", "--native", "dist", cwd=made.folder, env=variables)
    assert "manylinux" in path
    made.succeed("pip", "install", "--no-compile", path.strip())
    return made
