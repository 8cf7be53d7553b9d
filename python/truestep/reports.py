"""What the functions return: text for people, and the command's JSON as `data`."""

import html
import json
from collections.abc import Mapping
from typing import Any, Literal, cast

from _truestep import core

from truestep.arguments import PathLike, path_from
from truestep.errors import InputError

Verdict = Literal["pass", "fail", "inconclusive"]
Agreement = Literal["exact", "approximate", "impossible"]
_WORST_FIRST: tuple[Verdict, ...] = ("fail", "inconclusive", "pass")


class Result:
    """Prints as the command would, in a terminal and in a notebook."""

    def __init__(self, text: str, data: dict[str, Any]) -> None:
        self.text = text
        self.data = data

    def __repr__(self) -> str:
        return self.text.rstrip("\n")

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(str(self))}</pre>"


class Illustrated(Result):
    """A result with files to save, by their endings. A notebook shows the plot among them."""

    def __init__(
        self, text: str, data: dict[str, Any], files: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(text, data)
        self._files = dict(files or {})

    def save(self, path: PathLike) -> None:
        """Writes .json, or else a plot as .svg or .csv, or another form that the result has."""
        file = path_from(path)
        if file.suffix not in self._files:
            raise InputError(f"{file} must end in {' or '.join(self._files)}")
        core.write_text(file, self._files[file.suffix])

    def _repr_html_(self) -> str:
        plot = self._files.get(".svg", "<svg").partition("<svg")[2]
        return (plot and "<svg" + plot) + super()._repr_html_()


class Judgement(Result):
    """A result with a verdict. Only a pass is true."""

    def __init__(self, verdict: str, text: str, data: dict[str, Any]) -> None:
        super().__init__(text, data)
        self.verdict = cast(Verdict, verdict)

    def __bool__(self) -> bool:
        return self.verdict == "pass"

    def assert_ok(self) -> None:
        """Raises AssertionError with the whole report, on `inconclusive` too."""
        __tracebackhide__ = True
        if not self:
            raise AssertionError(f"truestep's verdict is {self.verdict}\n{self}")


class Diagnosed(Judgement):
    """A verdict on an optimizer, with what is wrong."""

    @property
    def causes(self) -> list[dict[str, str]]:
        """Each has an `id`, a `text` and perhaps a `rule`. Empty unless they explain everything."""
        return list(self.data["causes"])

    @property
    def evidence(self) -> list[str]:
        """Facts about a failure, whether or not its cause is known."""
        return list(self.data["evidence"])


class Report(Diagnosed):
    """From `check` and `probe`. Of several dtypes, the first with the worst verdict speaks."""

    def __init__(self, parts: Mapping[str, core.Report]) -> None:
        self._parts = dict(parts)
        data = {dtype: json.loads(part.json) for dtype, part in parts.items()}
        worst = min(data, key=lambda dtype: _WORST_FIRST.index(data[dtype]["verdict"]))
        self._worst = parts[worst]
        if len(parts) == 1:
            super().__init__(data[worst]["verdict"], self._worst.text, data[worst])
        else:
            text = "\n".join(f"== {dtype}\n{part.text}" for dtype, part in parts.items())
            super().__init__(data[worst]["verdict"], text, data[worst] | {"by_dtype": data})

    @property
    def diagnosis(self) -> str:
        """What is wrong, or nothing."""
        return str(self.data.get("diagnosis", ""))

    @property
    def by_dtype(self) -> dict[str, "Report"]:
        """A probe's report on each dtype."""
        return {dtype: Report({dtype: part}) for dtype, part in self._parts.items() if dtype}

    def save(self, path: PathLike) -> None:
        """Writes .html, .json or JUnit .xml; or of a failure, the smallest run as .safetensors, or
        a certificate for Coq as .v."""
        file = path_from(path)
        if file.suffix == ".html":
            core.write_text(file, self._worst.html(f"truestep: {self.verdict}", self.text))
        elif file.suffix == ".json":
            core.write_text(file, json.dumps(self.data) + "\n")
        elif file.suffix == ".xml":
            is_one = len(self._parts) == 1
            parts = [("" if is_one else f"{name}/", part) for name, part in self._parts.items()]
            core.write_text(file, core.junit(parts))
        elif file.suffix == ".v":
            proofs = [part.certificate for part in self._parts.values() if part.certificate]
            if not proofs:
                raise InputError(f"there is no certificate, since {self._worst.why_no_certificate}")
            core.write_text(file, proofs[0])
        elif file.suffix != ".safetensors":
            raise InputError(f"{file} must end in .html, .json, .xml, .v or .safetensors")
        elif smallest := self._worst.smallest_case:
            smallest.write(file)
        else:
            raise InputError("this report has no run that is outside the envelope to save")


class Identification(Result):
    """From `identify`."""

    @property
    def matches(self) -> list[str]:
        """The rules that the data pass as, the best first."""
        return list(self.data["matches"])

    @property
    def groups(self) -> list[dict[str, Any]]:
        """Without a match: the `rule` of each group of `tensors`, and any fitted `lr`."""
        return list(self.data["groups"])

    @property
    def supplied(self) -> dict[str, float]:
        """The settings that a subject was given, and which are therefore not its own."""
        return dict(self.data["supplied"])

    @property
    def undetermined(self) -> list[str]:
        """The first match's settings that the data do not fix to within a factor of 2."""
        return list(self.data["undetermined"])

    @property
    def runs(self) -> dict[str, str]:
        """What came of each run of a subject: confirmed, no_match, not_run or broke_down."""
        return {run["id"]: run["result"] for run in self.data["runs"]}


class Difference(Result):
    """From `diff`."""

    @property
    def differences(self) -> list[str]:
        """The name of each way in which the rules differ."""
        return [one["name"] for one in self.data["differences"]]

    @property
    def agreement(self) -> Agreement:
        """How well `rule` agrees with the first rule."""
        return cast(Agreement, self.data["match"]["kind"])

    @property
    def rule(self) -> str:
        """The second dialect, with the arguments that bring it nearest to the first rule."""
        return str(self.data["match"]["rule"])

    @property
    def code(self) -> str | None:
        """An expression that builds `rule` in its library, or None. PyTorch's takes `params`."""
        return cast(str | None, self.data["code"])

    @property
    def setup(self) -> str | None:
        """A script: the imports, `optimizer = code`, and any scheduler, clipping or exclusions."""
        return cast(str | None, self.data["setup"])

    @property
    def why_no_code(self) -> str | None:
        """The reason, if `code` is None."""
        return cast(str | None, self.data["why_no_code"])
