"""The C++ core. Use it through the package truestep."""

import os
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import numpy.typing as npt

version: str

class Dialect:
    name: str
    tested: bool
    is_on_axes: bool
    source: str
    defaults: dict[str, str]
    aliases: dict[str, str]
    state_names: dict[str, str]
    def slot_named(self, name: str, /) -> str | None: ...

class Codec:
    block_size: int
    min_8bit_size: int
    is_float8: bool
    code_of_one: float
    def quantises(self, size: int, /) -> bool: ...
    def blocks_in(self, size: int, /) -> int: ...
    def book(self, is_never_negative: bool, /) -> list[float]: ...

class Rule:
    codec: Codec | None
    dialect: Dialect
    settings: dict[str, float]
    options: dict[str, bool]
    compute: str | None
    is_elementwise: bool
    is_typed: bool
    is_on_axes: bool
    has_a_global_norm: bool
    has_rows: bool
    reads_t: bool
    slots: list[str]
    words: str  # all that follows its name or its formula
    def __init__(self, text: str, /) -> None: ...
    def state_format(self, slot: str, /) -> str | None: ...
    def state_shape(self, slot: str, shape: Sequence[int], /) -> list[int] | None: ...
    def iterates_without_t(self, shape: Sequence[int], /) -> bool: ...
    def affects_the_step(self, slot: str, /) -> bool: ...
    def initial_value(self, slot: str, /) -> float: ...

class ConfirmedRun:
    steps: int
    digits: list[str]
    values: list[float]
    def __init__(self, rule: Rule, start: Sequence[float | str], digits: int, /) -> None: ...
    def step(self, gradient: Sequence[float | str], /) -> int: ...

class SolveArguments:
    rules: list[str]
    problem: str | None
    objective: str | None
    start: str | None
    noise: str | None
    steps: int | None
    digits: int
    dimension: int
    rows: int
    batch: int
    seed: int
    def __init__(self) -> None: ...
    def read_data(self, path: os.PathLike[str], /) -> None: ...
    def read_gradients(self, path: os.PathLike[str], /) -> None: ...
    def read_step_sizes(self, path: os.PathLike[str], /) -> None: ...
    def take_gradients(self, numbers: Sequence[float | str], dimension: int, /) -> None: ...
    def take_step_sizes(self, numbers: Sequence[float | str], /) -> None: ...

class Arrays:
    rule: Rule | None
    def add(
        self, name: str, shape: Sequence[int], dtype: str, data: npt.NDArray[np.uint8], /
    ) -> None: ...
    def name_rule(self, rule: Rule, /) -> None: ...
    def write(self, path: os.PathLike[str], /) -> None: ...

class Memory:
    shape: list[int]
    dtype: str
    is_plain: bool
    is_sparse: bool
    is_padded: bool
    offsets: list[int]
    bytes: npt.NDArray[np.uint8]
    offset: int
    strides: list[int]

class Placed:
    param: Memory
    grad: Memory
    places_state: bool
    def new_state(self, dtype: str, /) -> Memory: ...

Rows: TypeAlias = Sequence[tuple[str, str]]

class Presentation:
    heading: str
    def text(self, with_details: bool, /) -> str: ...

class Report:
    json: str
    smallest_case: Arrays | None
    plotted: str
    certificate: str
    why_no_certificate: str
    def presentation(self) -> Presentation: ...
    def add_note(self, note: str, /) -> None: ...
    def leave_open(self, reason: str, /) -> None: ...

def not_modelled() -> dict[str, str]: ...
def dialects() -> list[Dialect]: ...
def told(rule: Rule, /) -> dict[str, float | bool]: ...
def printable(text: str, /) -> str: ...
def format_named(name: str, /) -> str: ...
def read_arrays(
    path: os.PathLike[str], dtype: str | None, claimed: str | None, strict: bool
) -> Arrays: ...
def write_text(path: os.PathLike[str], text: str, /) -> None: ...
def require_writable(path: os.PathLike[str], /) -> None: ...
def presentation(
    verdict: str, is_ok: bool, summary: Rows, rest: Rows, details: Rows, source: Report | None
) -> Presentation: ...
def basis_in_words(basis: str, unproved: Sequence[str], /) -> str: ...
def markdown(parts: Sequence[Presentation], /) -> str: ...
def html_page(parts: Sequence[Presentation], /) -> str: ...
def html_element(parts: Sequence[Presentation], /) -> str: ...
def junit_of_a_verdict(suite: str, is_ok: bool, message: str, details: str, /) -> str: ...
def junit(parts: Sequence[tuple[str, Report]], /) -> str: ...
def check(
    arrays: Arrays,
    rule: Rule,
    dtype: str | None,
    strict: bool,
    with_evidence: bool,
    allow: Sequence[str],
) -> Report: ...
def probe(
    subject: object,
    rule: Rule,
    dtype: str,
    seed: int,
    huge: bool,
    only: str,
    shapes: list[str],
    allow: Sequence[str],
) -> Report: ...
def solve(arguments: SolveArguments, with_plot: bool, /) -> tuple[str, str, str, str]: ...
def scale_names(state: str, /) -> list[str]: ...
def identify_trace(arrays: Arrays, hint: Rule | None, dtype: str | None) -> tuple[str, str]: ...
def identify_subject(
    subject: object,
    hint: Rule | None,
    dtype: str | None,
    tells_settings: bool,
    libraries: list[str],
    supplied_lr: float | None,
) -> tuple[str, str]: ...

class Refutation:
    text: str
    json: str
    why_no_period: str
    why_no_coq: str
    def gradient_file(self) -> str: ...
    def coq(self) -> str: ...
    def figure(self) -> tuple[str, str]: ...

def refute(rule: Rule, random: bool, seed: int, /) -> Refutation: ...
def map_betas(rule: Rule, /) -> tuple[str, str, str]: ...
def diff(first: Rule, second: Rule, is_fitted: bool, /) -> tuple[str, str]: ...
def diff_groups(
    groups: Sequence[tuple[Rule, Rule, Sequence[int]]], is_fitted: bool, /
) -> tuple[str, str]: ...
def constructors() -> dict[str, str]: ...
def claims(
    ids: Sequence[str],
    subject: object,
    rule: Rule | None,
    dtype: str,
    seed: int,
    cases: int,
    rule_as_written: str | None,
) -> tuple[str, str, str, str]: ...
def reproduce(
    id: str, subject: object, rule: Rule | None, dtype: str, seed: int, steps: int | None
) -> tuple[str, str, str, str, str]: ...
