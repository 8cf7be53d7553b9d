"""Picks the steps of one optimizer that the oracle judges, and enters its answers in the ledger."""

from torch.optim import Optimizer

from truestep.watching import meaning
from truestep.watching.fingerprints import Held
from truestep.watching.ledger import Finding, Ledger, remark
from truestep.watching.live_rule import Claim
from truestep.watching.samples import StepSample
from truestep.watching.window import WINDOW_STEPS, Outcome, Window, rows_of
from truestep.watching.wording import OTHER_MEANING, RULE_ASSUMED

_GUESSED = (
    ". But the rule's default was assumed for {}, found neither in param_groups nor in rule=; "
    "give the value in rule="
)


class Sampler:
    def __init__(self, claim: Claim, label: str, ledger: Ledger, every: int) -> None:
        self._claim, self._label, self._ledger, self._every = claim, label, ledger, every
        self._account = ledger.accounts[label]
        self._window = Window()
        self._offered: set[str] = set()  # tensors that had a gradient in some sampled step
        self._to_sample = WINDOW_STEPS  # steps left in this window
        self._since_window_began = 0
        self._period = WINDOW_STEPS  # it doubles up to `every` until a window decides

    def begin(
        self, optimizer: Optimizer, tensors: list[Held], with_gradient: set[str]
    ) -> StepSample | None:
        """None if the step is not in a window."""
        is_due = self._since_window_began >= self._period or with_gradient - self._offered
        if self._to_sample == 0 and is_due:
            self._to_sample, self._since_window_began = WINDOW_STEPS, 0
        if self._to_sample == 0 or self._claim.dialect is None:
            return None
        return StepSample(optimizer, tensors, self._claim, self._account.windows)

    def end(self, optimizer: Optimizer, sample: StepSample | None) -> None:
        if sample is not None:
            sample.finish(optimizer)
        self._since_window_began += 1

    def add(
        self, sample: StepSample, counts: dict[str, int], with_gradient: set[str], watched_step: int
    ) -> None:
        """`counts` are from before the step. The last step of a window has it judged."""
        rows = rows_of(sample, counts, watched_step)
        self._enter_gaps(sample)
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
            self._period = min(self._every, 2 * self._period)

    def restart_window(self) -> None:
        self.judge_window()
        self._to_sample = WINDOW_STEPS

    def judge_window(self) -> None:
        verdicts = [self._enter(outcome) for outcome in self._window.judge()]
        if verdicts and "inconclusive" not in verdicts:
            self._period = self._every

    def _enter_gaps(self, sample: StepSample) -> None:
        self._account.obstacles |= sample.not_checked
        self._account.guessed |= sample.guessed
        for key in sorted(map(str, sample.unused_keys)):
            text = f"{self._label}: {key} in its state, which the rule does not use"
            remark(self._ledger.not_checked, text, text)
        if sample.overridden:
            text = f"{', '.join(sorted(sample.overridden))} came from its groups, not from rule="
            remark(self._ledger.notes, f"overridden {self._label}", f"{self._label}: {text}")

    def _enter(self, outcome: Outcome) -> str:
        """Enters the oracle's answer in the ledger, and returns its verdict."""
        standing = self._standing_failure(outcome) if outcome.verdict == "fail" else outcome
        account, data = self._account, (standing or outcome).data
        if outcome.verdict == "pass" and account.state_is_the_rules is None:
            account.state_is_the_rules = True
        if data is None:
            account.obstacles |= dict.fromkeys(outcome.tensors, outcome.refusal)
            return "inconclusive"
        account.add(outcome.tensors, data)
        for hazard in data["hazards"]:
            remark(self._ledger.hazards, hazard["name"], hazard["description"])
        if data["verdict"] == "fail" or data["outside"] > 0:
            number = data.get("first_outside", {}).get("watched_step", account.last_sampled_step)
            verdict, cause = data["verdict"], data.get("diagnosis", data["reason"])
            text = f"the step does not follow {data['rule'].split()[0]}: {cause}"
            if verdict != "fail":
                text = data["reason"]
            elif self._claim.is_assumed:
                verdict, text = "inconclusive", text + RULE_ASSUMED
            elif standing is None:
                verdict, text = "inconclusive", text + OTHER_MEANING
            if account.guessed and data["verdict"] == "fail":
                verdict = "inconclusive"
                text += _GUESSED.format(" and ".join(sorted(account.guessed)))
            self._ledger.add(Finding(verdict, "wrong step", self._label, number, text, data))
            return "fail"
        return str(data["verdict"])

    def _standing_failure(self, failed: Outcome) -> Outcome | None:
        """None if another meaning of the state may be all that is wrong."""
        claim, known = self._claim, self._account.state_is_the_rules
        if known or claim.is_assumed or not claim.may_mean_other_state:
            return failed
        standing = meaning.failure_in_any_meaning(failed) if known is None else None
        if standing is None:
            self._account.state_is_the_rules = False
        return standing
