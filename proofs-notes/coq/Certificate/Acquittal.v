(** [impossible] is not true of everything. The witness of Accusation.v's example has an honest run,
    so with that run's result it is not accused, and is not impossible. *)
Require Import Reals Lra Permutation.
From Flocq Require Import Core.
From Truestep Require Import Envelope.Rounding Envelope.Honest Envelope.Storage Formula.Runs.
From Truestep Require Import Stores.Honest Stores.Held Certificate.Accusation.
Local Open Scope R_scope.

Example honest_value_is_not_accused : accuses (descent_to 0x1.8p-1) = false.
Proof. vm_compute. reflexivity. Qed.

Notation plain := (Store Float32 Nearest).

(** A certificate's float32 stores allow all that those of Envelope/Float32.v do. They are loaded
    alike, and keep state as it was computed. *)
Lemma float32_store_is_held x y :
  may_flush (round32 x) y -> stores_param (held_in plain plain false) x y.
Proof. intro. now apply directly, in_range with (round32 x). Qed.

Definition descending (t slot : nat) :=
  match t, slot with S _, O => real 0x1.8p-1 | _, _ => real 0x1p+0 end.

Lemma descending_is_honest x : honest_run (descent_to x) descending.
Proof.
  split; [easy |]. intros [| [|]] s [= <-].
  intros [| slot]; [| now left].
  set (half := real 0x1p-1). set (one := real 0x1p+0). set (result := real 0x1.8p-1).
  exists (- (half * half) + one). split.
  - exists ([- (half * half); one], 1%nat). split.
    + exists ([one], 0%nat), (half * half). split; [| split; [| easy]].
      * exists one. split; [now left | easy].
      * exists [half], half. split; [exists half; auto using rounds_exactly |].
        split; [now left |]. split; [| now apply Nat.leb_le].
        apply (two_parts _ [half] [half] half half); auto using one_factor, rounds_exactly.
    + split; [auto |]. apply (two_sums 0 0 _ [_] [_] _ _ (Permutation_refl _)); apply one_term.
  - apply float32_store_is_held. left.
    replace (- (half * half) + one) with result by (unfold result, half, one, real; simpl; lra).
    symmetry. apply Format.round_to_fixes, generic_format_FLT. now exists (Float radix2 0x18 (-5)).
Qed.

Example honest_value_is_possible : ~ impossible (descent_to 0x1.8p-1).
Proof. intro never. now apply (never _ (descending_is_honest _)). Qed.
