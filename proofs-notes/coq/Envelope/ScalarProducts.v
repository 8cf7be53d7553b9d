(** The C++ [times] and [over]. They join lists of factors, and leave underflow to the user. *)
Require Import Reals List Lra.
From Truestep Require Import Envelope.Intervals Envelope.Rounding Envelope.Honest.
From Truestep Require Import Envelope.Products Envelope.Scalars.
From Truestep Require Traced.Envelope.
Import ListNotations.
Open Scope R_scope.

Lemma times_encloses l1 lo1 hi1 most1 k1 l2 lo2 hi2 most2 k2 down up :
  encloses l1 lo1 hi1 most1 k1 -> encloses l2 lo2 hi2 most2 k2 -> 0 <= down <= 1 - u ->
  1 + u <= up ->
  encloses (l1 ++ l2) (lo1 * lo2 * down) (hi1 * hi2 * up) (most1 * most2) (k1 + k2 + 1).
Proof.
  intros first second small large.
  destruct (encloses_sizes _ _ _ _ _ first) as [? _], (encloses_sizes _ _ _ _ _ second) as [? _].
  destruct first as [? [] low1 high1 grows1], second as [? [] low2 high2 grows2].
  assert (both : forall a b c d, a <= b -> c <= d -> 0 <= a -> 0 <= c -> a * c <= b * d)
    by auto using Rmult_le_compat.
  assert (0 <= lo1 * lo2 /\ 0 <= hi1 * hi2) as [] by (split; now apply Rmult_le_pos).
  split; rewrite ?(product_of_parts _ (l1 ++ l2) l1 l2), ?app_length, ?plus_INR, ?pow_add by easy.
  - lra.
  - split; now apply Rmult_le_pos.
  - pose proof (both _ _ _ _ low1 low2 ltac:(lra) ltac:(lra)).
    assert (lo1 * lo2 * down <= lo1 * lo2 * (1 - u)) by now apply Rmult_le_compat_l. lra.
  - specialize (both _ _ _ _ high1 high2).
    do 2 specialize (both ltac:(apply Rmult_le_pos; [easy | apply pow_le; lra])).
    assert (hi1 * hi2 * (1 + u) <= hi1 * hi2 * up) by now apply Rmult_le_compat_l. lra.
  - destruct (growth_bounds l1), (growth_bounds l2).
    pose proof (both _ _ _ _ grows1 grows2 ltac:(lra) ltac:(lra)). lra.
Qed.

(** The C++ guards against a product of doubles that underflows. A product of reals does not. *)
Ltac no_zero_divisors :=
  match goal with
  | _ : ?a * ?b * _ = 0, _ : ?a <> 0, _ : ?b <> 0 |- _ =>
      destruct (Rmult_integral a b); [lra | easy..]
  end.

Lemma times_in l1 l2 A B :
  scalar_in l1 A -> scalar_in l2 B -> scalar_in (l1 ++ l2) (Envelope.times A B).
Proof.
  destruct A, B; try exact (fun _ _ => I). intros [(-> & ? & ? & ? & ?) | first] in_b.
  { now settle Envelope.times. }
  destruct (encloses_sizes _ _ _ _ _ first) as (_ & _ & ?), in_b as [(-> & ? & ? & ? & ?) | second].
  { rewrite app_nil_r. settle Envelope.times. now right. }
  destruct (encloses_sizes _ _ _ _ _ second) as (_ & _ & ?). settle Envelope.times.
  possible_paths; try no_zero_divisors; right; apply times_encloses; assumption || lra.
Qed.

Lemma reciprocal_encloses y r lo hi down up :
  near u (1 / y) r -> 0 < lo -> lo <= y <= hi -> 0 <= down <= 1 - u -> 1 + u <= up ->
  encloses [r] (1 / hi * down) (1 / lo * up) (Rmax 1 (1 / lo * up)) 1.
Proof.
  intros step positive [above below] small large.
  assert (0 < 1 / hi) by (apply Rdiv_lt_0_compat; lra).
  apply Rinv_le_contravar in below; [| lra]. apply Rinv_le_contravar in above; [| lra].
  apply near_nonnegative in step; [| lra]. apply leaf_encloses, Rle_refl. repeat split; nra.
Qed.

Lemma over_in l1 l2 l A B :
  scalar_in l1 A -> scalar_in l2 B -> inverted l2 l -> scalar_in (l1 ++ l) (Envelope.over A B).
Proof.
  destruct A, B; try exact (fun _ _ _ => I). intros in_a in_b inverse.
  destruct inverse as [| l y r computed step].
  { destruct in_b as [(_ & ? & ? & ? & ?) | [count]]; [| simpl in count; lra].
    rewrite app_nil_r. now settle Envelope.over. }
  pose proof (value_inside _ _ y in_b (or_intror computed)) as in_y.
  destruct in_b as [[-> _] | (_ & _ & ?)%encloses_sizes].
  { now destruct (multiplied_error _ _ (proj1 computed)) as (? & ? & [=] & _). }
  destruct in_a as [(-> & ? & ? & ? & ?) | first];
    [| destruct (encloses_sizes _ _ _ _ _ first) as (_ & _ & ?)];
    settle Envelope.over; finished in_y; try exact I.
  1, 2: possible_paths; right; apply (reciprocal_encloses y); assumption || lra.
  all: possible_paths; try no_zero_divisors; right;
    (apply times_encloses; [| apply (reciprocal_encloses y) | |]); assumption || lra.
Qed.
