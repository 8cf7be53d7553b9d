"""What the functions return: text for people, and the command's JSON as `data`."""

import html
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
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
    """A result with a verdict. It is true only if it is `ok`.

    Attributes:
        verdict: "pass", "fail" or "inconclusive".
    """

    def __init__(self, verdict: str, text: str, data: dict[str, Any]) -> None:
        super().__init__(text, data)
        self.verdict = cast(Verdict, verdict)

    @property
    def ok(self) -> bool:
        """Whether it is a pass, or a failure whose findings are all allowed."""
        return bool(self.data.get("ok", self.verdict == "pass"))

    def __bool__(self) -> bool:
        return self.ok

    def assert_ok(self) -> None:
        """Raises AssertionError with the report unless it is `ok`, so on `inconclusive` too."""
        __tracebackhide__ = True
        if not self:
            raise AssertionError(f"truestep's verdict is {self.verdict}\n{self}")


class Diagnosed(Judgement, ABC):
    """A verdict on an optimizer, with what is wrong. A notebook shows it as its HTML page."""

    _why_no_run = "no single value is wrong"

    def __init__(self, data: dict[str, Any]) -> None:
        super().__init__(data["verdict"], "", data)
        self.text = self._as_text(with_details=False)

    @abstractmethod
    def _presentations(self, with_evidence: bool) -> list[core.Presentation]: ...

    @abstractmethod
    def _evidence(self) -> Sequence[core.Report]:
        """The reports that have the smallest failing run and the certificate, the worst first."""

    @abstractmethod
    def _junit(self) -> str: ...

    def _as_text(self, with_details: bool) -> str:
        return "\n".join(
            f"== {part.heading}\n" * bool(part.heading) + part.text(with_details)
            for part in self._presentations(with_evidence=False)
        )

    @property
    def details(self) -> str:
        """The text, and then all that was and was not covered."""
        return self._as_text(with_details=True)

    @property
    def causes(self) -> list[dict[str, str]]:
        """Each has an `id`, a `text` and perhaps a `rule`. Empty unless they explain everything."""
        return list(self.data["causes"])

    @property
    def diagnosis(self) -> str:
        """What is wrong, as one text; or nothing."""
        return str(self.data.get("diagnosis", ""))

    @property
    def evidence(self) -> list[str]:
        """Facts about a failure, whether or not its cause is known."""
        return list(self.data["evidence"])

    def save(self, path: PathLike) -> None:
        """Writes the report, in the form that the file's ending names.

        Args:
            path: Ends in .html, .md, .json or .xml (JUnit). Of a failure, .safetensors keeps the
                smallest run that fails, and .v a certificate for Coq.
        """
        file = path_from(path)
        texts: dict[str, Callable[[], str]] = {
            ".html": lambda: core.html_page(self._presentations(with_evidence=True)),
            ".md": lambda: core.markdown(self._presentations(with_evidence=True)),
            ".json": lambda: json.dumps(self.data) + "\n",
            ".xml": self._junit,
            ".v": self._certificate,
        }
        if file.suffix in texts:
            return core.write_text(file, texts[file.suffix]())
        if file.suffix != ".safetensors":
            raise InputError(f"{file} must end in {', '.join(texts)} or .safetensors")
        for found in self._evidence():
            if smallest := found.smallest_case:
                return smallest.write(file)
        raise InputError(f"there is no run to save, since {self._why_no_run}")

    def _certificate(self) -> str:
        reports = self._evidence()
        for found in reports:
            if found.certificate:
                return found.certificate
        why = reports[0].why_no_certificate if reports else self._why_no_run
        raise InputError(f"there is no certificate, since {why}")

    def _repr_html_(self) -> str:
        return core.html_element(self._presentations(with_evidence=True))


class Report(Diagnosed):
    """From `check` and `probe`. Of several dtypes, the one with the worst verdict comes first."""

    def __init__(self, parts: Mapping[str, core.Report]) -> None:
        self._parts = dict(parts)
        data = {dtype: json.loads(part.json) for dtype, part in parts.items()}
        self._worst_first = sorted(
            data, key=lambda dtype: (data[dtype]["ok"], _WORST_FIRST.index(data[dtype]["verdict"]))
        )
        worst = data[self._worst_first[0]]
        super().__init__(worst if len(parts) == 1 else worst | {"by_dtype": data})

    def _evidence(self) -> Sequence[core.Report]:
        return [self._parts[dtype] for dtype in self._worst_first]

    def _presentations(self, with_evidence: bool) -> list[core.Presentation]:
        shown = [part.presentation() for part in self._evidence()]
        for dtype, part in zip(self._worst_first, shown, strict=True):
            part.heading = dtype if len(shown) > 1 else ""
        return shown

    @property
    def by_dtype(self) -> dict[str, "Report"]:
        """A probe's report on each dtype."""
        return {dtype: Report({dtype: part}) for dtype, part in self._parts.items() if dtype}

    def _junit(self) -> str:
        is_one = len(self._parts) == 1
        return core.junit(
            [("" if is_one else f"{name}/", one) for name, one in self._parts.items()]
        )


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
    def undecided(self) -> str | None:
        """Why a trace is too little to single out any of the `matches`, or None if it is enough."""
        return cast(str | None, self.data["undecided"])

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
