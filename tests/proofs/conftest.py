import subprocess

import pytest


@pytest.fixture
def accepts(root, tmp_path):
    """Whether proofs-notes/verify accepts a text. `accepts.complaint` is what Coq then said."""

    def verify(text):
        file = tmp_path / "any name-1.v"
        file.write_text(text)
        command = [root / "proofs-notes/verify", file, root / "build/proofs"]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        assert result.returncode in (0, 1), result.stderr
        assert result.stdout.startswith("Coq rejects" if result.returncode else "Coq accepts")
        verify.complaint = " ".join(result.stderr.split())
        return result.returncode == 0

    return verify
