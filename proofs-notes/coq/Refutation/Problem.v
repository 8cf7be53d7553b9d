(** What a refutation says. The objective of step t is g_t x on [-radius, radius], and the gradients
    g_t are periodic with a positive sum, so the best x is -radius. The optimizer starts at +radius,
    and is defeated if it stays above a positive floor for ever. All arithmetic is real. *)
Require Import Reals List.
From Truestep Require Import Certificate.Numerals.
Local Open Scope R_scope.

(** From t, x, g and the state, the new x before it is clipped, and the new state. *)
Definition optimizer := R -> R -> R -> (nat -> R) -> R * list R.

Record periodic_problem := {
  gradients : list (N * dyadic); (* one period, as runs of (how many, value) *)
  radius : dyadic;
  first_state : list dyadic;
  floor : dyadic }.

Definition period p := flat_map (fun '(n, g) => repeat g (N.to_nat n)) (gradients p).
Definition period_sum p := fold_right (fun g sum => real g + sum) 0 (period p).

(** The gradient of step k + 1. *)
Definition gradient_after p k : R := nth (k mod length (period p)) (period p) (Dyadic 0 0).

(** x and the state after t steps. *)
Fixpoint trajectory p (step : optimizer) (t : nat) : R * list R :=
  match t with
  | O => (real (radius p), map real (first_state p))
  | S k =>
      let (x, state) := trajectory p step k in
      let (y, next) := step (INR t) x (gradient_after p k) (fun i => nth i state 0) in
      (Rmax (- radius p) (Rmin (radius p) y), next)
  end.

Definition defeats p step :=
  period p <> nil /\ 0 < period_sum p /\ 0 < floor p /\
  forall t, floor p <= fst (trajectory p step t).
