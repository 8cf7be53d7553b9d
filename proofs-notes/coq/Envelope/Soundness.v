(** The envelope is sound: an honest float32 run is never outside it, at any step.
    Honest.v says what is honest, and Steps.v what the oracle allows. *)
Require Import Reals List Lra.
From Truestep Require Import Base.Step Base.Slot Base.Lists Envelope.Intervals Envelope.Steps.
From Truestep Require Import Envelope.PlainAdam Envelope.Narrow.
From Truestep Require Traced.Templates.
Open Scope R_scope.

Definition envelope_is_sound_statement :=
  forall depth steps shown trace start,
    (forall t, well_formed (steps t)) ->
    (forall t, honest_step depth (steps t) (trace t) (trace (S t))) ->
    all_inside (trace 0%nat) start ->
    forall t, all_inside (trace t) (allowed depth steps shown trace start t).

Theorem envelope_is_sound : envelope_is_sound_statement.
Proof.
  intros depth steps shown trace start well honest first t.
  induction t; [exact first | now apply step_inside].
Qed.

(** Adam in binary32 on a gradient of 1, with its state hidden after the first step. *)
Definition adam_trace t := Nat.iter t (adam32 usual 1) (Element 1 0 0 0 0 0).
Definition adam_shown t slot := match t, slot with O, _ | _, X => true | _, _ => false end.
Definition adam_allowed :=
  allowed 1 (fun _ => adam_step usual 1) adam_shown adam_trace (tabulate (fun _ => Anything)).

Example envelope_is_sound_example :
  (forall t, all_inside (adam_trace t) (adam_allowed t)) /\
  within 0.9968369 0.9968386 (x_of (adam_allowed 1)).
Proof.
  split; [apply envelope_is_sound | exact (adam_is_narrow 1 Anything)].
  - intros _. split; [| split; [intros []; simpl; lra | easy]].
    cbn [adam_step rule]. member.
  - intro t. apply adam32_honest; simpl; lra.
  - now intros [].
Qed.
