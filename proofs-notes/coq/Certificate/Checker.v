(** [accuses] computes the envelope along the steps of a witness, and says whether the value that
    was seen is outside it. Accusation.v proves it sound, so a reader need not trust this file. *)
Require Import Bool.
From Truestep Require Import Envelope.Checked Formula.Runs Certificate.Witness.
From Truestep Require Import Certificate.Enclosure Certificate.Twins Certificate.Evaluation.
From Truestep Require Certificate.Primitives.

(** * The envelope along the steps *)
Definition bounded (bounds : table (dyadic * dyadic)) k :=
  match lookup bounds k with Some (lo, hi) => between (exactly lo) (exactly hi) | None => Any end.

Definition formula_of (s : observed_step) := runs s (N.to_nat (number s)).

(** f itself, with its values at [keys] computed once. *)
Definition remembered (f : nat -> outline) (keys : list nat) :=
  let values := map (fun k => (k, f k)) keys in
  fun k => match lookup values k with Some A => A | None => f k end.

Definition after_step (w : observation) (s : observed_step) (carried : nat -> outline) :=
  let f := formula_of s in
  let old k := match lookup (shown s) k with
               | Some x => Primitives.load (exactly x)
               | None => Primitives.reload (carried k)
               end in
  let bounds := evaluate (param_store w) (state_store w) (depth w) (setting s) old
                  (Primitives.load (exactly (grad s))) (bounded (reduced s)) in
  fun k => Steps.left_by (Primitives.stored (state_store w)) bounds (program_for f k).

(** What the next step is shown need not be computed. *)
Definition hidden (s : observed_step) (later : list observed_step) :=
  match later with
  | [] => []
  | next :: _ =>
      filter (fun k => if lookup (shown next) k then false else true)
        (map fst (results (formula_of s)))
  end.

Fixpoint after_steps w (l : list observed_step) carried :=
  match l with
  | [] => carried
  | s :: later => after_steps w later (remembered (after_step w s carried) (hidden s later))
  end.

Definition last_envelope w := after_steps w (steps w) (bounded (start w)) (wrong_slot w).

(** * The checks *)
Definition well_told (s : observed_step) :=
  let f := formula_of s in
  checked f &&
  forallb (fun '(k, x) => existsb (Nat.eqb k) (any_sign f) || (0 <=? mantissa x)%Z) (settings s).

Definition largest_number f :=
  match f with
  | Float32 => 0x1.fffffep+127 | BFloat16 => 0x1.fep+127 | Float16 => 0x1.ffcp+15
  end%dyadic.

Definition excludes (A : outline) f (y : reading) :=
  match A, y with
  | Fields L, Finite x => below (exactly x) (field L 0) || below (field L 1) (exactly x)
  | Fields L, NotFinite =>
      let most := exactly (largest_number f) in
      at_most (neg most) (field L 0) && at_most (field L 1) most
  | _, _ => false
  end.

(** Soundness does not need this. It refuses a witness that is impossible for a trivial reason: it
    has no step, or an empty range. *)
Definition consistent (w : observation) :=
  let inhabited := forallb (fun '(_, (lo, hi)) => at_most (exactly lo) (exactly hi)) in
  inhabited (start w) && forallb (fun s => inhabited (reduced s)) (steps w) &&
  match steps w with [] => false | _ => true end.

Definition accuses (w : observation) :=
  consistent w && forallb well_told (steps w) &&
  excludes (last_envelope w) (wrong_format w) (seen w).
