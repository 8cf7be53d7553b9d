"""A study's files. Each appears whole or not at all, so a study can be stopped at any moment."""

import fcntl
import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import torch
from truestep import InputError

from .memory import is_out_of_memory
from .results import Cost, Costs, Point, Result, Run, Score

FORMAT = 1
Parsed = TypeVar("Parsed")


@contextmanager
def written_whole(path: Path) -> Iterator[BinaryIO]:
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _write_json(path: Path, value: object) -> None:
    with written_whole(path) as file:
        file.write(json.dumps(value, allow_nan=False).encode() + b"\n")


def _read_json(path: Path, parse: Callable[[Any], Parsed]) -> Parsed | None:
    if not path.exists():
        return None
    try:
        return parse(json.loads(path.read_bytes()))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is damaged ({error}); remove it to make it again") from error


def _result(fields: dict[str, Any]) -> Result:
    scores = {key: fields[key] and Score(*fields[key]) for key in ("validation", "test")}
    parsed: dict[str, Any] = scores | {"curve": [Point(*point) for point in fields["curve"]]}
    return Result(**fields | parsed)


def _costs(fields: dict[str, Any]) -> Costs:
    rows: dict[str, Any] = {"rows": {row: Cost(**cost) for row, cost in fields["rows"].items()}}
    return Costs(**fields | rows)


@dataclass(frozen=True)
class Folder:
    path: Path

    @contextmanager
    def claimed(self, settings: Mapping[str, object]) -> Iterator[None]:
        """Keeps out a second runner, and runs that cannot be compared with those already here."""
        self.path.mkdir(parents=True, exist_ok=True)
        manifest = self.path / "study.json"
        is_ours = manifest.exists() or (self.path / ".lock").exists()
        if not is_ours and any(self.path.glob("[!.]*")):
            raise InputError(f"{self.path} has files, but no study.json; name another --output")
        with (self.path / ".lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(f"another study is running in {self.path}") from None
            wanted = {"format": FORMAT, **settings}
            found = _read_json(manifest, dict)
            if found is None:
                _write_json(manifest, wanted)
            elif key := next((key for key in wanted if found.get(key) != wanted[key]), None):
                raise InputError(
                    f"the runs in {self.path} have {key}={found.get(key)}, not {wanted[key]}; "
                    "name another --output"
                )
            (self.path / "runs").mkdir(exist_ok=True)
            yield

    def _file(self, run: Run, kind: str) -> Path:
        return self.path / "runs" / f"{run.name}.{kind}"

    def result(self, run: Run) -> Result | None:
        return _read_json(self._file(run, "json"), _result)

    def finish(self, run: Run, result: Result) -> None:
        _write_json(self._file(run, "json"), asdict(result))
        self._file(run, "pt").unlink(missing_ok=True)

    def checkpoint(self, run: Run) -> dict[str, Any] | None:
        path = self._file(run, "pt")
        if not path.exists():
            return None
        try:
            return dict(torch.load(path, map_location="cpu", weights_only=True))
        except Exception as error:  # torch.load passes on whatever its parsers raise
            if is_out_of_memory(error):
                raise
            raise InputError(f"{path} is damaged; remove it to start that run again") from error

    def save_checkpoint(self, run: Run, checkpoint: dict[str, Any]) -> None:
        path = self._file(run, "pt")
        try:
            with written_whole(path) as file:
                torch.save(checkpoint, file)
        except RuntimeError as error:  # how torch.save reports a full disk
            raise OSError(f"cannot write {path}: {error.__context__ or error}") from error

    def costs(self) -> Costs | None:
        return _read_json(self.path / "costs.json", _costs)

    def save_costs(self, costs: Costs) -> None:
        _write_json(self.path / "costs.json", asdict(costs))
