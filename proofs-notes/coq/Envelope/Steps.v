(** A run: its honest steps, and the intervals that the oracle allows after each of them. *)
Require Import Reals List.
From Truestep Require Import Base.Step Base.Slot Envelope.Intervals Envelope.Rounding.
From Truestep Require Import Envelope.Honest Envelope.Elements Envelope.Program.
From Truestep Require Import Envelope.Containment.
From Truestep Require Base.Prim Traced.Envelope Traced.Templates.
Open Scope R_scope.

(** What a step is told. [norm2] is what the squares of all gradients may add up to. *)
Record step := {
  rule : Prim.template; settings_of : settings R; gradient : R;
  norm2 : set R; norm2_bounds : interval }.

Definition well_formed (i : step) :=
  In (rule i) Templates.all /\ not_negative (settings_of i) /\ contained (norm2 i) (norm2_bounds i).

(** A subnormal input may be read as zero. *)
Definition honest_step depth (i : step) (before after : element R) :=
  let p := honest depth in
  let read := map_element may_flush before in
  let possible := rule i p (given p (settings_of i)) read (may_flush (gradient i)) (norm2 i) in
  forall slot, get slot (Prim.after possible) (get slot after).

Definition envelope_step depth (i : step) (before : element interval) : element interval :=
  let p := envelope depth in
  let g := Envelope.load (gradient i) in
  Prim.after (rule i p (given p (settings_of i)) before g (norm2_bounds i)).

Definition all_inside (e : element R) (bounds : element interval) :=
  forall slot, inside (get slot e) (get slot bounds).

(** What the trace shows is read from it. What it hides is carried as an interval. *)
Definition reading (shown : slot -> bool) (e : element R) (carried : element interval) :=
  tabulate (fun i => if shown i then Envelope.load (get i e) else Envelope.reload (get i carried)).

Fixpoint allowed depth steps shown (trace : nat -> element R) start t :=
  match t with
  | O => start
  | S t =>
      let carried := allowed depth steps shown trace start t in
      envelope_step depth (steps t) (reading (shown t) (trace t) carried)
  end.

Lemma step_inside depth i shown before carried after :
  well_formed i -> honest_step depth i before after -> all_inside before carried ->
  all_inside after (envelope_step depth i (reading shown before carried)).
Proof.
  intros (listed & signs & norm) possible enclosed slot. specialize (possible slot).
  unfold envelope_step. cbv zeta in *. rewrite (templates_are_programs _ (envelope depth)) by easy.
  rewrite (templates_are_programs _ (honest depth)) in possible by easy.
  refine (program_contained _ _ signs _ _ _ _ _ _ _ (load_inside _) norm _ _ possible).
  intros j y read. assert (may_flush (get j before) y) by now destruct j.
  unfold reading. rewrite get_tabulate. destruct (shown j); eauto using load_inside, reload_inside.
Qed.
