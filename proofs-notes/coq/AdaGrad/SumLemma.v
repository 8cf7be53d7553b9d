(** The sums that bound AdaGrad's steps. [sum t a] is S_t. Coq's 0/0 is 0, which drops those terms,
    and S_t is 0 only where a_t is. *)
Require Import Reals Lra Lia.
From Truestep Require Import Base.Power Vectors.Sum.
Open Scope R_scope.

Definition sum_lemma_statement := forall T a,
  (forall t, (1 <= t <= T)%nat -> 0 <= a t) ->
  sqrt (sum T a) <= sum T (fun t => a t / sqrt (sum t a)) <= 2 * sqrt (sum T a) /\
  forall c, 0 < c -> sum T (fun t => a t / (c + sum t a)) <= ln (1 + sum T a / c).

(** With p = sqrt s and q = sqrt (s + a), the term is (q - p) (q + p)/q, and 0 <= p <= q. *)
Lemma root_increment s a :
  0 <= s -> 0 <= a ->
  sqrt (s + a) - sqrt s <= a / sqrt (s + a) <= 2 * (sqrt (s + a) - sqrt s).
Proof.
  intros s_sign [positive | <-]; [| rewrite Rplus_0_r; lra].
  assert (0 <= sqrt s < sqrt (s + a)) by (split; [apply sqrt_pos | apply sqrt_lt_1_alt; lra]).
  assert (a / sqrt (s + a) * sqrt (s + a) = sqrt (s + a) * sqrt (s + a) - sqrt s * sqrt s)
    by (rewrite !sqrt_sqrt by lra; field; lra).
  split; apply (Rmult_le_reg_r (sqrt (s + a))); nra.
Qed.

Lemma log_increment s a : 0 < s -> 0 <= a -> a / (s + a) <= ln (s + a) - ln s.
Proof. intros. pose proof (ln_difference s (s + a)). lra. Qed.

Section Sums.
  Context (T : nat) (a : nat -> R) (signs : forall t, (1 <= t <= T)%nat -> 0 <= a t).

  Lemma partial_sum_nonneg t : (t <= T)%nat -> 0 <= sum t a.
  Proof. intro. apply sum_nonneg. intros. apply signs. lia. Qed.

  Lemma root_sum_upper : sum T (fun t => a t / sqrt (sum t a)) <= 2 * sqrt (sum T a).
  Proof.
    eapply Rle_trans; [apply (sum_telescope T _ (fun t => 2 * sqrt (sum t a))) |]; simpl.
    - intros t range. rewrite <- Rmult_minus_distr_l.
      apply root_increment; [apply partial_sum_nonneg | apply signs]; lia.
    - rewrite sqrt_0. lra.
  Qed.

  Lemma root_sum_lower : sqrt (sum T a) <= sum T (fun t => a t / sqrt (sum t a)).
  Proof.
    enough (negated : sum T (fun t => -1 * (a t / sqrt (sum t a))) <= - sqrt (sum T a) - - sqrt 0)
      by (rewrite sum_scale, sqrt_0 in negated; lra).
    apply (sum_telescope T _ (fun t => - sqrt (sum t a))). intros t range. simpl.
    destruct (root_increment (sum t a) (a (S t)));
      [apply partial_sum_nonneg; lia | apply signs; lia | lra].
  Qed.

  Lemma log_sum_upper c : 0 < c -> sum T (fun t => a t / (c + sum t a)) <= ln (1 + sum T a / c).
  Proof.
    intro positive. pose proof (partial_sum_nonneg T (le_n T)).
    replace (1 + sum T a / c) with ((c + sum T a) * / c) by (field; lra).
    rewrite ln_mult, ln_Rinv by (try apply Rinv_0_lt_compat; lra).
    eapply Rle_trans; [apply (sum_telescope T _ (fun t => ln (c + sum t a))) |]; simpl.
    - intros t range. assert (0 <= sum t a) by (apply partial_sum_nonneg; lia).
      rewrite <- Rplus_assoc. apply log_increment; [lra | apply signs; lia].
    - rewrite Rplus_0_r. lra.
  Qed.
End Sums.

Theorem sum_lemma : sum_lemma_statement.
Proof. intros T a signs. auto using root_sum_lower, root_sum_upper, log_sum_upper. Qed.

(** a = (0, 1, 4, 9, ...), whose first term is 0/0. *)
Example sum_lemma_example :
  let a t := (INR t - 1) ^ 2 in
  sqrt (sum 10 a) <= sum 10 (fun t => a t / sqrt (sum t a)) <= 2 * sqrt (sum 10 a) /\
  sum 10 (fun t => a t / (3 + sum t a)) <= ln (1 + sum 10 a / 3).
Proof.
  intro a. destruct (sum_lemma 10%nat a) as [roots logarithm]; [intros; apply pow2_ge_0 |].
  split; [exact roots | apply logarithm; lra].
Qed.
