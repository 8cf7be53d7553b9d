(** At beta1 = beta2 = 0, Adamix steps by -eta [damped] g. That function keeps the order of the
    gradients ([damped_monotone]), but shrinks a large one by more ([spike_is_damped]). *)
Require Import Reals Lra.
From Truestep Require Import Base.Power.
Open Scope R_scope.

Definition damped (gamma eps g : R) := g / power (Rabs g + eps) gamma.

(** The counterexample's condition on C. *)
Definition large_spike (gamma eps C : R) := (1 + eps) * Rpower 4 (1 / gamma) <= C.

Section Damping.
  Variables gamma eps : R.
  Hypotheses (gamma_range : 0 < gamma <= 1) (eps_sign : 0 <= eps).
  Let phi := damped gamma eps.

  Lemma damped_zero : phi 0 = 0.
  Proof. apply Rmult_0_l. Qed.

  Lemma damped_odd g : phi (- g) = - phi g.
  Proof. unfold phi, damped, Rdiv. rewrite Rabs_Ropp. ring. Qed.

  Lemma damped_of_positive g : 0 < g -> phi g = g / Rpower (g + eps) gamma.
  Proof. intro. unfold phi, damped. now rewrite Rabs_pos_eq, power_of_positive by lra. Qed.

  Lemma damped_positive g : 0 < g -> 0 < phi g.
  Proof.
    intro. rewrite damped_of_positive by lra. apply Rdiv_lt_0_compat; [lra | apply exp_pos].
  Qed.

  Lemma damped_nonnegative g : 0 <= g -> 0 <= phi g.
  Proof. intros [? | <-]; [now apply Rlt_le, damped_positive | rewrite damped_zero; lra]. Qed.

  (** With q = (b + eps)/(a + eps), q^gamma <= q <= b/a. *)
  Lemma damped_monotone_from_0 a b : 0 <= a <= b -> phi a <= phi b.
  Proof.
    intros [[a_positive | <-] order]; [| rewrite damped_zero; now apply damped_nonnegative].
    rewrite !damped_of_positive by lra.
    pose (q := (b + eps) / (a + eps)).
    assert (q_is : b + eps = q * (a + eps)) by (unfold q; field; lra). clearbody q.
    assert (q_large : 1 <= q) by nra.
    assert (q_small : q * a <= b) by nra.
    assert (shrinks : Rpower q gamma <= q).
    { rewrite <- (Rpower_1 q) at 2 by lra. apply Rle_Rpower; lra. }
    assert (0 < Rpower q gamma /\ 0 < Rpower (a + eps) gamma) as [] by (split; apply exp_pos).
    rewrite q_is, <- Rpower_mult_distr by lra.
    apply Rmult_le_reg_r with (Rpower q gamma * Rpower (a + eps) gamma); [nra |].
    field_simplify; nra.
  Qed.

  Lemma damped_monotone a b : a <= b -> phi a <= phi b.
  Proof.
    intro order. pose proof (damped_odd a). pose proof (damped_odd b).
    destruct (Rle_or_lt 0 a); [| destruct (Rle_or_lt 0 b)].
    - now apply damped_monotone_from_0.
    - assert (0 <= phi (- a) /\ 0 <= phi b) by (split; apply damped_nonnegative; lra). lra.
    - assert (phi (- b) <= phi (- a)) by (apply damped_monotone_from_0; lra). lra.
  Qed.

  Variable C : R.
  Hypothesis large : large_spike gamma eps C.

  Lemma spike_at_least_4 : 4 <= C.
  Proof.
    assert (1 / gamma * gamma = 1) by (field; lra).
    assert (4 <= Rpower 4 (1 / gamma)).
    { rewrite <- (Rpower_1 4) at 1 by lra. apply Rle_Rpower; nra. }
    unfold large_spike in large. nra.
  Qed.

  (** The divisor of C is at least 4 times the divisor of 1. *)
  Lemma spike_is_damped : phi C <= C / 4 * phi 1.
  Proof.
    pose proof spike_at_least_4. rewrite !damped_of_positive by lra.
    assert (0 < Rpower 4 (1 / gamma) /\ 0 < Rpower (1 + eps) gamma) as [] by (split; apply exp_pos).
    assert (divisors : Rpower (1 + eps) gamma * 4 <= Rpower (C + eps) gamma).
    { rewrite <- (Rpower_1 4) by lra. replace 1 with (1 / gamma * gamma) at 2 by (field; lra).
      rewrite <- Rpower_mult, Rpower_mult_distr by lra.
      unfold large_spike in large. apply Rle_Rpower_l; nra. }
    replace (C / 4 * _) with (C / (Rpower (1 + eps) gamma * 4)) by (field; lra).
    apply Rmult_le_compat_l, Rinv_le_contravar; lra.
  Qed.
End Damping.
