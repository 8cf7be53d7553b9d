(** Reddi's Theorem 1 on plain sequences. If x and v follow RMSProp's recurrences on the gradients
    (C, -1, -1), then x_{3k+1} = 1 ([periods_end_at_1]), and the regret of 3k steps is at least
    (2C - 4) k ([regret_is_linear]). *)
Require Import Reals Lra Lia.
From Truestep Require Import Base.Formulas Reddi.Period.
Open Scope R_scope.

(** g_t, where t counts from 1. *)
Definition reddi_gradient (C : R) (t : nat) := if (t mod 3 =? 1)%nat then C else -1.

(** The sum of g_t (x_t - u) over t = 1, ..., T. *)
Fixpoint regret_against (u : R) (g x : nat -> R) (T : nat) :=
  match T with
  | O => 0
  | S earlier => regret_against u g x earlier + g T * (x T - u)
  end.

Lemma gradients_of_period C k :
  reddi_gradient C (1 + 3 * k) = C /\
  reddi_gradient C (2 + 3 * k) = -1 /\ reddi_gradient C (3 + 3 * k) = -1.
Proof. unfold reddi_gradient. rewrite (Nat.mul_comm 3), !Nat.mod_add by discriminate. auto. Qed.

Lemma reddi_gradient_squared_positive C t : 2 < C -> 0 < reddi_gradient C t ^ 2.
Proof. unfold reddi_gradient. destruct (_ =? _)%nat; nra. Qed.

Section Sequence.
  Variables (C eta : R) (x v : nat -> R).
  Let g := reddi_gradient C.

  Hypotheses (large : 2 < C) (eta_sign : 0 <= eta) (x_start : x 1%nat = 1) (v_start : 0 <= v O).
  Hypothesis v_step : forall n, v (S n) = average (reddi_beta2 C) (v n) (g (S n) ^ 2).
  Hypothesis x_step : forall n, let t := S n in
    x (S t) = clip (-1) 1 (x t - eta / sqrt (INR t) * g t / sqrt (v t)).

  Lemma v_positive n : 0 < v (S n).
  Proof.
    pose proof (reddi_beta2_range C large).
    induction n; rewrite v_step; apply average_positive; try lra;
      now apply reddi_gradient_squared_positive.
  Qed.

  (** The length of step t, for eta = 1 and a gradient of 1. *)
  Let rate t := / (sqrt (INR t) * sqrt (v t)).

  Lemma rate_positive n : 0 < rate (S n).
  Proof.
    apply Rinv_0_lt_compat, Rmult_lt_0_compat; apply sqrt_lt_R0;
      [apply lt_0_INR; lia | apply v_positive].
  Qed.

  Lemma x_step_by_rate n : x (S (S n)) = clip (-1) 1 (x (S n) + eta * - g (S n) * rate (S n)).
  Proof. rewrite x_step. f_equal. unfold rate, Rdiv. rewrite Rinv_mult. ring. Qed.

  Lemma rates_of_period k : C * rate (1 + 3 * k) <= rate (2 + 3 * k) + rate (3 + 3 * k).
  Proof.
    destruct (gradients_of_period C k) as (g1 & g2 & g3).
    set (n := (3 * k)%nat) in *. cbn [Nat.add] in *.
    unfold rate. rewrite !v_step. unfold g. rewrite g1, g2, g3.
    replace ((-1) ^ 2) with 1 by ring.
    replace (INR (S (S (S n)))) with (INR (S n) + 2) by (rewrite !S_INR; ring).
    rewrite (S_INR (S n)).
    apply ups_outweigh_down; [exact large | apply (le_INR 1); lia |].
    destruct n; [exact v_start | apply Rlt_le, v_positive].
  Qed.

  Lemma periods_end_at_1 k : x (1 + 3 * k) = 1.
  Proof.
    induction k as [| k starts_at_1]; [exact x_start |].
    replace (1 + 3 * S k)%nat with (4 + 3 * k)%nat by lia.
    destruct (gradients_of_period C k) as (g1 & g2 & g3).
    pose proof (rates_of_period k) as outweighed.
    set (n := (3 * k)%nat) in *. cbn [Nat.add] in *.
    rewrite !x_step_by_rate. unfold g. rewrite g1, g2, g3, starts_at_1.
    replace (1 + eta * - C * rate (S n)) with (1 - eta * C * rate (S n)) by ring.
    pose proof (rate_positive (S n)). pose proof (rate_positive (S (S n))).
    apply back_at_top; nra.
  Qed.

  (** A period's first step costs 2C, and each of the other two gains at most 2. *)
  Lemma regret_is_linear k : (2 * C - 4) * INR k <= regret_against (-1) g x (3 * k).
  Proof.
    induction k as [| k so_far]; [simpl; lra |].
    replace (3 * S k)%nat with (3 + 3 * k)%nat by lia.
    destruct (gradients_of_period C k) as (g1 & g2 & g3).
    pose proof (periods_end_at_1 k) as starts_at_1.
    set (n := (3 * k)%nat) in *. cbn [Nat.add regret_against] in *.
    assert (in_box : forall m, x (S (S m)) <= 1) by (intro; rewrite x_step; apply clip_at_most_1).
    pose proof (in_box n). pose proof (in_box (S n)).
    unfold g in *. rewrite g1, g2, g3, starts_at_1, S_INR. lra.
  Qed.
End Sequence.
