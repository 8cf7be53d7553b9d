(** Relative error on a logarithmic scale, where products add errors and powers scale them. *)
Require Import Reals Lra.
From Flocq Require Import Core.
From Truestep Require Import Base.Power Rounding.Containment.
Open Scope R_scope.

Definition off (d exact computed : R) := exists t, - d <= t <= d /\ computed = exact * exp t.

Lemma off_exact d a : 0 <= d -> off d a a.
Proof. exists 0. rewrite exp_0. lra. Qed.

Lemma off_weaken d d' a a' : off d a a' -> d <= d' -> off d' a a'.
Proof. intros (t & ? & ?) ?. exists t. lra. Qed.

Lemma off_chain d d' a b c : off d a b -> off d' b c -> off (d + d') a c.
Proof. intros (s & ? & ->) (t & ? & ->). exists (s + t). rewrite exp_plus. lra. Qed.

Lemma off_product d d' a a' b b' : off d a a' -> off d' b b' -> off (d + d') (a * b) (a' * b').
Proof. intros (s & ? & ->) (t & ? & ->). exists (s + t). rewrite exp_plus. lra. Qed.

Lemma off_divisor d n h h' : off d h h' -> off d (n / h) (n / h').
Proof. intros (t & ? & ->). exists (- t). unfold Rdiv. rewrite exp_Ropp, Rinv_mult. lra. Qed.

Lemma off_sign d a a' : off d a a' -> 0 <= a -> 0 <= a'.
Proof. intros (t & _ & ->) ?. pose proof (exp_pos t). nra. Qed.

Lemma off_power d gamma a a' : 0 <= a -> 0 <= gamma ->
  off d a a' -> off (gamma * d) (power a gamma) (power a' gamma).
Proof.
  intros [positive | <-] ? (t & ? & ->); [| rewrite Rmult_0_l; apply off_exact; nra].
  exists (gamma * t). split; [nra |]. pose proof (exp_pos t).
  rewrite !power_of_positive by nra. unfold Rpower.
  now rewrite ln_mult, ln_exp, Rmult_plus_distr_l, exp_plus.
Qed.

Lemma off_root d a a' : 0 <= a -> off d a a' -> off (1 / 2 * d) (sqrt a) (sqrt a').
Proof. intros. rewrite <- !power_half by eauto using off_sign. apply off_power; easy || lra. Qed.

(** Scaling, and adding a term that is not negative, make it no worse. *)
Lemma off_affine d a a' s c : 0 <= a * s -> 0 <= c -> 0 < a * s + c ->
  off d a a' -> off d (a * s + c) (a' * s + c).
Proof.
  intros ? ? ? (t & small & ->). set (ratio := (a * exp t * s + c) / (a * s + c)).
  assert (defining : a * s * exp t + c = (a * s + c) * ratio) by (unfold ratio; field; lra).
  assert (exp (- d) <= exp t <= exp d) by (split; apply exp_le; lra).
  assert (exp (- d) <= 1 <= exp d) by (rewrite <- exp_0; split; apply exp_le; lra).
  assert (exp (- d) <= ratio <= exp d) by (split; apply (Rmult_le_reg_l (a * s + c)); nra).
  pose proof (exp_pos (- d)). exists (ln ratio). rewrite exp_ln by lra. split; [| lra].
  split; apply Rnot_lt_le; intros wrong%exp_increasing; rewrite exp_ln in wrong; lra.
Qed.

Lemma off_of_error d a a' : 0 <= d <= 0.001 -> Rabs (a' - a) <= d * Rabs a -> off (1.002 * d) a a'.
Proof.
  intros small error. destruct (Req_dec a 0) as [-> | nonzero].
  - rewrite Rabs_R0 in error. apply Rabs_le_inv in error. exists 0. lra.
  - assert (close : Rabs (a' / a - 1) <= d).
    { apply (Rmult_le_reg_r (Rabs a)); [now apply Rabs_pos_lt |].
      rewrite <- Rabs_mult. now replace (_ * a) with (a' - a) by now field. }
    pose proof (ln_near _ _ _ close ltac:(lra)) as logs. rewrite ln_1 in logs.
    apply Rabs_le_inv in close, logs. exists (ln (a' / a)). rewrite exp_ln by lra.
    assert (/ (1 - d) <= / 0.999) by (apply Rinv_le; lra).
    split; [unfold Rdiv in *; nra | now field].
Qed.

Lemma error_of_off d a a' : d <= 0.002 -> off d a a' -> Rabs (a' - a) <= 1.003 * d * Rabs a.
Proof.
  intros small (t & bounded & ->). replace (_ - a) with ((exp t - 1) * a) by ring.
  rewrite Rabs_mult. apply Rmult_le_compat_r; [apply Rabs_pos |].
  eapply Rle_trans; [apply exp_near, Rabs_le, bounded |].
  assert (exp d * exp (- d) = 1) by now rewrite <- exp_plus, Rplus_opp_r, exp_0.
  pose proof (exp_ineq1_le (- d)). pose proof (exp_pos d).
  assert (exp d * (1 - d) <= 1) by nra. nra.
Qed.

Lemma off_at_least_half d a a' : off d a a' -> d <= 1 / 2 -> 0 <= a -> a / 2 <= a'.
Proof. intros (t & ? & ->) ? ?. pose proof (exp_ineq1_le t). nra. Qed.
