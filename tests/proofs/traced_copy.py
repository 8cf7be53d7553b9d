"""A copy of the C++ that a test may edit, trace again, and prove."""

import json
import shlex
import shutil
import subprocess


class Copy:
    """The sources that are traced, and the dev build's tracer and compiled proofs."""

    def __init__(self, root, folder):
        self.root, self.folder = root, folder
        self.build = root / "build/dev"
        self.source = folder / "truestep"
        for part in "fast", "program", "reference", "oracle", "proofs-notes/tracer":
            shutil.copytree(root / part, self.source / part)

    def must(self, *command):
        result = subprocess.run(
            command, cwd=self.build, capture_output=True, text=True, check=False
        )
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def tracer_with(self, source):
        """Compiles one source from the copy, and links it with the build's other objects."""
        entries = json.loads((self.build / "compile_commands.json").read_text())
        (entry,) = [e for e in entries if e["file"].endswith(f"/tracer/{source}")]
        compiler, *options, _, original, _, _ = shlex.split(entry["command"])
        edited, tracer = self.folder / "edited.o", self.folder / "tracer"
        copied = self.source / "proofs-notes/tracer" / source
        self.must(compiler, "-I", self.folder, *options, "-w", "-o", edited, "-c", copied)
        link = self.must("ninja", "-t", "commands", "-s", "proofs-notes/tracer").split("&&")[1]
        changes = {original: edited, "proofs-notes/tracer": tracer}
        assert set(changes) <= set(shlex.split(link))
        self.must(*(changes.get(word, word) for word in shlex.split(link)))
        return tracer

    def prove(self, source, proof):
        traced, proofs = self.folder / "traced", self.folder / "proofs"
        originals = {traced: self.build / "proofs-notes/traced", proofs: self.root / "build/proofs"}
        for copy, made in originals.items():
            shutil.rmtree(copy, ignore_errors=True)
            shutil.copytree(made, copy, symlinks=True)
        (proofs / "traced.txt").write_text(f"{traced}\n")  # the copies have the same dates
        self.must(self.tracer_with(source), traced)
        return subprocess.run(
            [self.root / "proofs-notes/build-proofs", traced, proofs, f"{proof}.vo"],
            capture_output=True,
            text=True,
            check=False,
        )
