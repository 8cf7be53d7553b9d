"""The `truestep` on PATH, which hands its process to the compiled command."""

import importlib
import os
import signal
import sys


def main() -> None:
    try:
        command = importlib.import_module("_truestep").FOLDER / "truestep"
        for ignored_by_python in signal.SIGPIPE, signal.SIGXFSZ:
            signal.signal(ignored_by_python, signal.SIG_DFL)
        os.execv(command, [command, *sys.argv[1:]])
    except ImportError as error:
        print(error, file=sys.stderr)
    except OSError as error:
        print(f"truestep cannot run {command}: {error.strerror}", file=sys.stderr)
    sys.exit(4)
