"""Gives each optimizer that steps a follower, and finds the one that it replaces."""

import weakref

from torch.optim import Optimizer

from truestep.watching.fingerprints import held_by, params_of, snapshot_of
from truestep.watching.follower import Follower
from truestep.watching.ledger import Ledger, keep_first
from truestep.watching.options import Options
from truestep.watching.resume import Resume
from truestep.watching.scope import Scope
from truestep.watching.spec import OptimizerSpec


class Followers:
    def __init__(
        self, scope: Scope, ledger: Ledger, options: Options, resume: Resume | None
    ) -> None:
        self.latest: dict[Follower, None] = {}  # in the order of their last steps
        #: Known to work together, so that none replaces another.
        self.side_by_side: weakref.WeakSet[Optimizer] = weakref.WeakSet()
        self._scope, self._ledger = scope, ledger
        self._rule, self._every, self._state = options.rule, options.every, options.state
        self._resume = resume
        self._class_of_rule: type | None = None
        self._followers: weakref.WeakKeyDictionary[Optimizer, Follower | None]
        self._followers = weakref.WeakKeyDictionary()  # None for one that is not watched
        self._original: Follower | None = None  # whose model seems to have been rebuilt

    def follower_of(self, optimizer: Optimizer) -> Follower | None:
        return self._followers.get(optimizer)

    def has_met(self, optimizer: Optimizer) -> bool:
        return optimizer in self._followers

    def is_current(self, optimizer: Optimizer) -> bool:
        """False if it is new, or its tensors have changed."""
        if optimizer not in self._followers:
            return False
        follower = self._followers[optimizer]
        return follower is None or follower.holds_the_same_tensors(optimizer)

    def register(self, optimizer: Optimizer) -> None:
        """Takes in one that is not current. Every earlier step must have been checked."""
        self._scope.remember(optimizer)
        if follower := self.follower_of(optimizer):
            follower.name_tensors(optimizer, self._scope.names(optimizer))
        else:
            self._followers[optimizer] = self._meet(optimizer)

    def drop(self, optimizer: Optimizer) -> None:
        """Its later steps are not watched."""
        self._followers[optimizer] = None

    def record_step(self, follower: Follower) -> None:
        if follower is self._original:
            self._drop_copies()
        self.latest.pop(follower, None)
        self.latest[follower] = None

    def _meet(self, optimizer: Optimizer) -> Follower | None:
        kind = type(optimizer)
        if not self._scope.covers(optimizer) and not self._adopts(optimizer):
            self._leave_out(kind)
            return None
        self._class_of_rule = self._class_of_rule or kind
        spec = OptimizerSpec(
            optimizer, self._rule if kind is self._class_of_rule else None, self._state
        )
        if self._rule is not None and kind is not self._class_of_rule:
            text = f"rule= is for {self._class_of_rule.__name__}, which stepped first"
            keep_first(self._ledger.notes, "rule", f"{text}; optimizer= chooses another")
        label = f"{kind.__name__} ({spec.dialect or 'no known rule'})"
        follower = Follower(optimizer, spec, label, self._ledger, self._every)
        follower.name_tensors(optimizer, self._scope.names(optimizer))
        self._link(follower, optimizer)
        return follower

    def _adopts(self, optimizer: Optimizer) -> bool:
        """Whether it holds a rebuilt model: new tensors, with weights that a watched step left."""
        shapes = [tuple(param.shape) for param in params_of(optimizer)]
        for earlier in reversed(self.latest):
            if earlier.kind is type(optimizer) and earlier.shapes == shapes:
                tensors = held_by(optimizer, earlier.names)
                prints = snapshot_of(optimizer, tensors, earlier.spec).fingerprints()
                if earlier.history.has_left_weights(prints):
                    self._scope.adopt([(held.name, held.param) for held in tensors])
                    self._original = self._original or earlier
                    return True
        return False

    def _drop_copies(self) -> None:
        """The original model is still in use, so the others were copies and not resumes."""
        self._original = None
        self._scope.forget_adopted()
        for optimizer, follower in list(self._followers.items()):
            if follower is not None and not self._scope.covers(optimizer):
                self.drop(optimizer)
                self.latest.pop(follower, None)
                self._leave_out(follower.kind)

    def _leave_out(self, kind: type) -> None:
        text = f"steps of another {kind.__name__}, which is not the one that is watched"
        keep_first(self._ledger.not_checked, f"other {kind.__name__}", text)

    def _link(self, follower: Follower, optimizer: Optimizer) -> None:
        """Finds the optimizer that it replaces: one whose state it has, or else the latest."""
        prints = snapshot_of(
            optimizer, held_by(optimizer, follower.names), follower.spec
        ).fingerprints()
        sharing = [other for other in reversed(self.latest) if prints.keys() & set(other.names)]
        if optimizer in self.side_by_side:
            sharing = [other for other in sharing if other.alive() not in self.side_by_side]
        alike = [other for other in sharing if other.label == follower.label]
        holders = [other for other in sharing if other.history.has_held(prints)]
        loadable = [other for other in alike if other.groups == follower.groups]
        if predecessor := next(iter(holders + loadable), None):
            predecessor.sampler.judge_window()
            follower.continue_from(predecessor)
        elif alike:
            alike[0].sampler.judge_window()
            alike[0].is_replaced = True
            text = (
                f"{follower.label}: a new optimizer has other parameters or groups than the one "
                "before, whose state_dict it could not have loaded. It was not held to that state"
            )
            keep_first(self._ledger.notes, f"other parameters {follower.label}", text)
        elif self._resume is not None:
            follower.continuity.resumed = self._resume.state_of(optimizer, follower.names)
        for other in sharing:
            if other.is_replaced and other.alive() is None:
                del self.latest[other]
