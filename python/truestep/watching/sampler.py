"""Picks the steps of one optimizer that the oracle judges, and enters its answers in the ledger."""

from collections.abc import Iterator
from typing import Any

from torch.optim import Optimizer

from truestep.watching import meaning
from truestep.watching.causes import Explanation
from truestep.watching.findings import DOUBTFUL_STEP, WRONG_STEP, Finding
from truestep.watching.fingerprints import Held
from truestep.watching.judging import Outcome, failing_run
from truestep.watching.ledger import Ledger, keep_first
from truestep.watching.pieces import Placement
from truestep.watching.samples import StepSample
from truestep.watching.schedule import WINDOW_STEPS, is_in_a_window
from truestep.watching.spec import OptimizerSpec
from truestep.watching.window import Window, rows_of
from truestep.watching.wording import OTHER_MEANING, RULE_ASSUMED, Doubt, opaque_state


def _explanation(failed: Outcome, counted: dict[str, Any], watched_step: int) -> Explanation:
    """`counted` is the report on the weights alone, if that is what made the failure stand."""
    assert failed.data is not None
    causes, evidence = failed.data["causes"], list(failed.data["evidence"])
    if not causes:
        evidence += [f"the weights alone fit this: {one['text']}" for one in counted["causes"]]
    claimed = failed.samples[0].rule
    forms = [claimed.form_if_declared(one["rule"]) if "rule" in one else "" for one in causes]
    return Explanation(causes, evidence, watched_step, forms)


class Sampler:
    def __init__(self, spec: OptimizerSpec, label: str, ledger: Ledger, every: int) -> None:
        self._spec, self._label, self._ledger, self._every = spec, label, ledger, every
        self._account = ledger.accounts[label]
        self._window = Window()
        self._offered: set[str] = set()  # tensors that had a gradient in some sampled step
        self._to_sample = WINDOW_STEPS  # steps left in this window
        self._since_window_began = 0
        self._wait = WINDOW_STEPS  # for an extra window while there is no verdict; it doubles
        self._placement = self._place()

    def begin(
        self, optimizer: Optimizer, tensors: list[Held], with_gradient: set[str]
    ) -> StepSample | None:
        """None if the step is not in a window."""
        if with_gradient - self._offered:
            self._wait = WINDOW_STEPS
        if self._to_sample == 0 and self._is_due(with_gradient):
            self._to_sample, self._since_window_began = WINDOW_STEPS, 0
        if self._to_sample == 0 or self._spec.dialect is None:
            return None
        return StepSample(optimizer, tensors, self._spec, self._placement)

    def end(self, optimizer: Optimizer, sample: StepSample | None) -> None:
        if sample is not None:
            sample.finish(optimizer)
            self._placement.keep()
        self._since_window_began += 1

    def add(
        self, sample: StepSample, counts: dict[str, int], with_gradient: set[str], watched_step: int
    ) -> None:
        """`counts` are from before the step. The last step of a window has it judged."""
        rows = rows_of(sample, counts, watched_step)
        self._enter_gaps(sample)
        self._enter_gradients(sample, {row.sample.piece.name for row in rows})
        if not self._window.can_take(rows):
            self.judge_window()
        self._window.add_step(rows)
        self._offered |= with_gradient
        self._to_sample = max(self._to_sample - 1, 0)
        if rows:
            self._account.sampled_steps += 1
            self._account.last_sampled_step = watched_step
        if self._to_sample == 0:
            self.judge_window()
            self._account.windows += 1
            self._wait = min(self._every, 2 * self._wait)
            self._placement = self._place()

    def restart_window(self) -> None:
        self.judge_window()
        self._to_sample = WINDOW_STEPS

    def judge_window(self) -> None:
        for outcome in self._window.judge():
            self._enter(outcome)

    def _is_due(self, with_gradient: set[str]) -> bool:
        if with_gradient - self._offered or is_in_a_window(self._account.steps, self._every):
            return True
        has_waited = self._wait < self._every and self._since_window_began >= self._wait
        return has_waited and not self._account.is_decided

    def _place(self) -> Placement:
        return Placement(self._account.windows, self._account.judged, self._account.resolved)

    def _enter_gradients(self, sample: StepSample, names: set[str]) -> None:
        account = self._account
        account.with_zero_gradient |= names - account.sampled
        account.with_zero_gradient -= sample.with_nonzero_gradient(account.with_zero_gradient)
        account.sampled |= names

    def _enter_gaps(self, sample: StepSample) -> None:
        self._account.obstacles |= sample.not_checked
        self._account.guessed |= sample.guessed
        self._account.unspelled |= sample.unspelled
        for key in sorted(map(str, sample.unused_keys)):
            text = f"{self._label}: {key} in its state, which the rule does not use"
            keep_first(self._ledger.not_checked, text, text)
        if sample.overridden:
            text = f"{', '.join(sorted(sample.overridden))} came from its groups, not from rule="
            keep_first(self._ledger.notes, f"overridden {self._label}", f"{self._label}: {text}")

    def _enter(self, outcome: Outcome) -> None:
        """Enters the oracle's answer in the ledger."""
        confirmed = self._confirmed_failure(outcome) if outcome.verdict == "fail" else outcome
        account, data = self._account, outcome.data
        if outcome.resolved and account.state_is_the_rules is None:
            account.state_is_the_rules = True
        if data is None:
            account.obstacles |= dict.fromkeys(outcome.tensors, outcome.refusal)
            return
        # With state of an unknown meaning, only what is wrong with the weights is counted.
        counted = (confirmed or outcome).data or data
        account.add(outcome.tensors, outcome.resolved, counted)
        for hazard in data["hazards"]:
            keep_first(self._ledger.hazards, hazard["name"], hazard["description"])
        if data["verdict"] != "fail" and data["outside"] == 0:
            return
        number = counted.get("first_outside", {}).get("watched_step", account.last_sampled_step)
        if data["verdict"] != "fail":
            text = data["reason"]
            self._ledger.add(
                Finding("inconclusive", DOUBTFUL_STEP, self._label, number, text, counted)
            )
            return
        text = f"the step does not follow {data['rule'].split()[0]}: {data['diagnosis']}"
        finding = Finding("fail", WRONG_STEP, self._label, number, text, counted)
        for doubt in self._doubts(outcome, is_confirmed=confirmed is not None):
            finding = doubt.applied_to(finding)
            finding.id = DOUBTFUL_STEP
        if finding.verdict == "fail":
            account.explanations.add(explanation := _explanation(outcome, counted, number))
            finding.cause_ids = explanation.ids
            if not self._ledger.has(finding):
                finding.run = failing_run(outcome.trace)
        self._ledger.add(finding)

    def _doubts(self, failed: Outcome, is_confirmed: bool) -> Iterator[Doubt]:
        """Why a failure may not be the optimizer's fault."""
        opaque = next((one.opaque for one in failed.samples if one.opaque), "")
        if self._spec.is_foreign and opaque:
            yield Doubt(opaque_state(opaque), "Give a rule= that names its codec.")
            return
        if self._spec.is_assumed:
            yield RULE_ASSUMED
        elif not is_confirmed:
            yield OTHER_MEANING
        if guessed := " and ".join(sorted(self._account.guessed)):
            why = f"the rule's default was assumed for {guessed}, which nothing gave"
            yield Doubt(why, f"Give {guessed} in rule=.")
        if unspelled := " and ".join(sorted(self._account.unspelled)):
            why = f"its class's rule does not cover its {unspelled}"
            yield Doubt(why, "Give rule= to hold it to one.")
        if outside := " and ".join(self._spec.done_outside_the_step):
            why = "a watch reads the gradient after any clipping, and lr after any scheduler"
            advice = f"Unless the optimizer's own step does that, leave {outside} out of rule=."
            yield Doubt(why, advice)

    def _confirmed_failure(self, failed: Outcome) -> Outcome | None:
        """None if another meaning of the state may be all that is wrong."""
        spec, known = self._spec, self._account.state_is_the_rules
        if known or spec.is_assumed or not spec.may_mean_other_state:
            return failed
        confirmed = meaning.failure_in_any_meaning(failed) if known is None else None
        if confirmed is None:
            self._account.state_is_the_rules = False
        return confirmed
