(** What a certificate says. It lists what was observed of one element, and [impossible] says that
    no honest run ends in the value that was seen. The envelope has no part in that statement. *)
Require Import Reals.
Require Export ZArith List.
From Truestep Require Import Formula.Runs Stores.Held.
From Truestep Require Export Stores.Formats Envelope.Syntax Certificate.Numerals.
Export ListNotations.

Record observed_step := {
  runs : nat -> formula;
  number : N;                          (* the step count t *)
  settings : table dyadic;             (* any other is 0 *)
  grad : dyadic;
  shown : table dyadic;                (* slots before the step; slot 0 is the parameter *)
  reduced : table (dyadic * dyadic) }. (* bounds on the sums over elements *)

Inductive reading := Finite (x : dyadic) | NotFinite.

Record observation := {
  param_store : store;
  state_store : store;
  depth : nat;                         (* the most additions that a term of a norm goes through *)
  start : table (dyadic * dyadic);     (* bounds on the slots before the first step *)
  steps : list observed_step;
  wrong_slot : nat;
  seen : reading }.                    (* in that slot, after the last step *)

(** What has no bounds may be anything. *)
Definition within (bounds : table (dyadic * dyadic)) (k : nat) (y : R) :=
  match lookup bounds k with Some (lo, hi) => lo <= y <= hi | None => True end.

Definition setting (s : observed_step) (k : nat) :=
  match lookup (settings s) k with Some x => x | None => 0x0p+0%dyadic end.

(** [honest_step] does not read [sum_bounds]. *)
Definition told (s : observed_step) : step := {|
  rule := runs s (N.to_nat (number s)); settings_of := setting s; gradient := grad s;
  sums := within (reduced s); sum_bounds _ := Intervals.Anything |}.

(** A step starts from what is shown, and in the other slots from what the last step left. *)
Definition resumed (s : observed_step) (left : nat -> R) (k : nat) : R :=
  match lookup (shown s) k with Some x => x | None => left k end.

(** [trace t k] is slot k after t of the steps. *)
Definition honest_run (w : observation) (trace : nat -> nat -> R) :=
  (forall k, within (start w) k (trace O k)) /\
  forall t s, nth_error (steps w) t = Some s ->
    honest_step (held_in (param_store w) (state_store w) false) (depth w) (told s)
      (resumed s (trace t)) (trace (S t)).

Definition wrong_format (w : observation) :=
  format_of (match wrong_slot w with O => param_store w | _ => state_store w end).

Definition impossible (w : observation) :=
  forall trace, honest_run w trace ->
  let y := trace (length (steps w)) (wrong_slot w) in
  match seen w with Finite x => y <> x | NotFinite => Rabs y <= largest (wrong_format w) end.

(** A certificate's programs are written with these numerals. *)
Open Scope nat_scope.
