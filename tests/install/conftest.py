import pytest
from commands import AUTHOR, succeed


@pytest.fixture(scope="session")
def repository(root, tmp_path_factory):
    """The URL of the working tree, committed under the tag `pinned`."""
    folder = tmp_path_factory.mktemp("repository")
    succeed("git", "init", folder)
    git = "git", *AUTHOR, f"--git-dir={folder}/.git", f"--work-tree={root}"
    for command in ["add", "--all"], ["commit", "-m", "All"], ["tag", "pinned"]:
        succeed(*git, *command)
    return folder.as_uri()
