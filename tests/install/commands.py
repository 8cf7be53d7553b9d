import os
import re
import subprocess
import sys

AUTHOR = "-c", "user.name=test", "-c", "user.email=test@invalid"


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def succeed(*command, **options):
    result = run(*command, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def without_the_checkout():
    return {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


class Environment:
    """A virtual environment that cannot see the checkout."""

    def __init__(self, folder):
        self.folder = folder
        succeed(sys.executable, "-m", "venv", folder / "a venv")
        (self.packages,) = folder.glob("a venv/lib/python*/site-packages")
        self.variables = without_the_checkout()
        self.variables["PATH"] = f"{folder}/a venv/bin:{os.environ['PATH']}"

    def run(self, *command, **variables):
        return run(*command, cwd=self.folder, env=self.variables | variables)

    def succeed(self, *command, **variables):
        return succeed(*command, cwd=self.folder, env=self.variables | variables)

    def libraries(self):
        """The path of each shared library that the extensions and the command load."""
        binaries = *self.packages.glob("_truestep/*.so"), self.packages / "_truestep/truestep"
        assert len(binaries) == 3
        return dict(re.findall(r"(\S+) => (.*) \(0x", self.succeed("ldd", *binaries)))
