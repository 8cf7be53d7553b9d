(** AdaGrad-Scalar on plain sequences: x_{t+1} = P(x_t - eta g_t/H_t), with
    H_t = sqrt (v_0 + Q_t) + eps. Its regret is at most D^2 H_T/(2 eta) + eta sqrt Q_T. *)
Require Import Reals Lra Lia.
From Truestep Require Import Vectors.Sum Vectors.Vector Vectors.Projection.
From Truestep Require Import AdaGrad.SumLemma AdaGrad.Regret.
Open Scope R_scope.

(** Q_T = |g_1|^2 + ... + |g_T|^2 *)
Definition energy n T (g : nat -> vector) := sum T (fun t => norm2 n (g t)).

Lemma energy_nonneg n T g : 0 <= energy n T g.
Proof. apply sum_nonneg. intros. apply norm2_nonneg. Qed.

Lemma energy_next n T g : energy n (S T) g = energy n T g + norm2 n (g (S T)).
Proof. reflexivity. Qed.

Section Run.
  Context (n : nat) (g : nat -> vector) (v0 eps : R) (v0_sign : 0 <= v0) (eps_sign : 0 <= eps).

  Definition divisor t := sqrt (v0 + energy n t g) + eps.

  Lemma root_le_divisor t : sqrt (energy n t g) <= divisor t.
  Proof.
    assert (sqrt (energy n t g) <= sqrt (v0 + energy n t g)) by (apply sqrt_le_1_alt; lra).
    unfold divisor. lra.
  Qed.

  Lemma divisor_nonneg t : 0 <= divisor t.
  Proof. exact (Rle_trans _ _ _ (sqrt_pos _) (root_le_divisor t)). Qed.

  Lemma divisor_rises t : divisor t <= divisor (S t).
  Proof.
    apply Rplus_le_compat_r, sqrt_le_1_alt. rewrite energy_next.
    pose proof (norm2_nonneg n (g (S t))). lra.
  Qed.

  Lemma idle_or_positive t : (1 <= t)%nat -> norm2 n (g t) = 0 \/ 0 < sqrt (energy n t g).
  Proof.
    intro started. destruct t as [| t]; [lia |].
    destruct (norm2_nonneg n (g (S t))); [right | now left].
    apply sqrt_lt_R0. rewrite energy_next. pose proof (energy_nonneg n t g). lra.
  Qed.

  (** The sum lemma, which a larger divisor only helps. *)
  Lemma steps_are_summable T :
    sum T (fun t => norm2 n (g t) / divisor t) <= 2 * sqrt (energy n T g).
  Proof.
    eapply Rle_trans; [| apply sum_lemma; intros; apply norm2_nonneg].
    apply sum_le. intros t [started _].
    destruct (idle_or_positive t started) as [-> | positive]; [lra |].
    apply Rmult_le_compat_l; [apply norm2_nonneg |].
    apply Rinv_le_contravar; [assumption | apply root_le_divisor].
  Qed.

  Lemma scalar_regret X D eta T x u :
    convex_set X -> diameter_at_most n X D -> X (x 1%nat) -> X u -> (1 <= T)%nat -> 0 < eta ->
    (forall t, (1 <= t <= T)%nat ->
      nearest n X (along (x t) (- (eta / divisor t)) (g t)) (x (S t))) ->
    regret n T g x u <= D ^ 2 * divisor T / (2 * eta) + eta * sqrt (energy n T g).
  Proof.
    intros convex diameter start inside started positive steps.
    assert (inverse : 0 < / eta) by now apply Rinv_0_lt_compat.
    eapply Rle_trans; [apply (weighted_regret n X D T (fun t => divisor t / eta)); trivial |].
    - intros t [first _]. pose proof (divisor_nonneg t). pose proof (root_le_divisor t).
      destruct (idle_or_positive t first); split; nra.
    - intros t _. pose proof (divisor_rises t). nra.
    - intro t. rewrite Rinv_div. apply steps.
    - rewrite (sum_ext T _ (fun t => eta * (norm2 n (g t) / divisor t))), sum_scale
        by (intros; rewrite Rinv_div; lra).
      pose proof (steps_are_summable T). unfold Rdiv in *. rewrite Rinv_mult. nra.
  Qed.
End Run.

(** At eta = D/sqrt 2 the two terms are equal, and their sum is least. *)
Lemma best_constant D Q :
  0 < D -> (D ^ 2 / (2 * (D / sqrt 2)) + D / sqrt 2) * sqrt Q = D * sqrt (2 * Q).
Proof.
  intro positive. pose proof Rlt_sqrt2_0. rewrite sqrt_mult_alt by lra.
  pose proof (sqrt_sqrt 2) as square. set (root := sqrt 2) in *.
  replace (D / root) with (D * root / 2) at 2 by (rewrite <- square by lra; field; lra).
  field. lra.
Qed.

(** Q <= T G^2 *)
Lemma bounded_energy n T g D G :
  0 <= D -> 0 <= G -> (1 <= T)%nat -> (forall t, (1 <= t <= T)%nat -> norm n (g t) <= G) ->
  D * sqrt (2 * energy n T g) / INR T <= D * G * sqrt (2 / INR T).
Proof.
  intros D_sign G_sign started bounded. assert (0 < INR T) by now apply lt_0_INR.
  assert (energy n T g <= INR T * G ^ 2)
    by (rewrite <- sum_constant; apply sum_le; auto using norm2_le).
  assert (root : sqrt (2 * energy n T g) <= G * INR T * sqrt (2 / INR T)).
  { rewrite <- (sqrt_square (G * INR T)), <- (sqrt_mult_alt (_ * _)) by nra. apply sqrt_le_1_alt.
    replace (_ * (2 / INR T)) with (2 * (INR T * G ^ 2)) by (field; lra). lra. }
  apply (Rmult_le_reg_r (INR T)); [assumption |].
  replace (_ / INR T * INR T) with (D * sqrt (2 * energy n T g)) by (field; lra). nra.
Qed.
