(** Closed-form bounds on the state after one binary32 step, with u = 2^-24 and eta = 2^-150.
    The exact values are those of the step's own coefficients and of its prepared gradient z. *)
Require Import Reals Lra.
From Flocq Require Import Core.
From Truestep Require Import Base.Step Base.Power Base.RealOps.
From Truestep Require Import Rounding.Families Rounding.Shape Rounding.Single.
Open Scope R_scope.

Definition square_bound v z := (2 * u + u * u) * v + (1 + u) * (1 + Rabs z) * eta + eta.

Lemma average_square_error old rest z : 0 <= old -> 0 <= rest ->
  let v := old + rest * z * z in
  Rabs (round32 (round32 (rest * z) * z + round32 old) - v) <= square_bound v z.
Proof.
  intros old_sign rest_sign v. assert (0 <= rest * z * z) by nra.
  eapply Rle_trans; [apply (round32_after _ _ (u * v + (1 + Rabs z) * eta)) |].
  - replace (_ - v) with ((round32 (rest * z) - rest * z) * z + (round32 old - old))
      by (unfold v; ring).
    eapply Rle_trans; [apply Rabs_triang |]. rewrite Rabs_mult.
    pose proof (round32_error old) as of_old. rewrite (Rabs_pos_eq old) in of_old by easy.
    pose proof (Rmult_le_compat_r _ _ _ (Rabs_pos z) (round32_error (rest * z))) as of_new.
    rewrite Rmult_plus_distr_r, Rmult_assoc, <- (Rabs_mult (rest * z)), (Rabs_pos_eq (_ * z * z))
      in of_new by easy.
    unfold v. lra.
  - rewrite Rabs_pos_eq by (unfold v; lra). unfold square_bound. lra.
Qed.

Section Step.
  Variables (pow : R -> R -> R) (l2 box : bool) (k : Op.coefficients R) (e : element R) (g : R).
  Let z := prepared (binary32 pow) k l2 e g.
  Let after f := traced f l2 box R (binary32 pow) k e g.

  (** m can cancel, so no bound is relative to m alone. *)
  Theorem m_rounding_bound f p : f = AdamBody p \/ f = AMSGradBody p ->
    let m := Op.beta1 k * m_of e + Op.rest1 k * z in
    Rabs (m_of (after f) - m) <= two_term_bound m (Op.rest1 k * z).
  Proof. unfold after. rewrite traced_shape. intros [-> | ->]; apply two_terms. Qed.

  Theorem buffer_rounding_bound nesterov :
    let buffer := Op.momentum k * buffer_of e + Op.feed k * z in
    Rabs (buffer_of (after (MomentumBody nesterov)) - buffer)
    <= two_term_bound buffer (Op.feed k * z).
  Proof. unfold after. rewrite traced_shape. apply two_terms. Qed.

  Theorem sum_rounding_bound :
    let v := z * z + v_of e in Rabs (v_of (after AdaGradBody) - v) <= u * Rabs v + eta.
  Proof. unfold after. rewrite traced_shape. apply round32_error. Qed.

  Hypotheses (beta_sign : 0 <= Op.beta2 k) (rest_sign : 0 <= Op.rest2 k) (v_sign : 0 <= v_of e).
  Let v := Op.beta2 k * v_of e + Op.rest2 k * z * z.

  Theorem v_rounding_bound f p : f = RMSPropBody \/ f = AdamBody p \/ f = AMSGradBody p ->
    Rabs (v_of (after f) - v) <= square_bound v z.
  Proof.
    unfold after. rewrite traced_shape.
    intros [-> | [-> | ->]]; apply average_square_error; auto using Rmult_le_pos.
  Qed.

  (** The maximum adds no error of its own. *)
  Theorem vmax_rounding_bound p :
    Rabs (vmax_of (after (AMSGradBody p)) - Rmax (vmax_of e) v) <= square_bound v z.
  Proof.
    pose proof (v_rounding_bound (AMSGradBody p) p ltac:(auto)) as of_v. apply Rabs_le_inv in of_v.
    replace (vmax_of (after _)) with (Rmax (vmax_of e) (v_of (after (AMSGradBody p))))
      by (unfold after; now rewrite traced_shape, <- maximum_is_exact).
    apply Rabs_le. unfold Rmax. do 2 destruct (Rle_dec _ _); lra.
  Qed.
End Step.

Definition example_step f := traced f false false R (binary32 power) halves underway 2.

Example m_rounding_bound_example : Rabs (m_of (example_step (AdamBody One)) - 3) <= 4.01 * u.
Proof.
  pose proof (m_rounding_bound power false false halves underway 2 _ One (or_introl eq_refl))
    as bound.
  unfold example_step. conclude bound.
Qed.

Example buffer_rounding_bound_example :
  Rabs (buffer_of (example_step (MomentumBody true)) - 3) <= 4.01 * u.
Proof.
  pose proof (buffer_rounding_bound power false false halves underway 2 true) as bound.
  unfold example_step. conclude bound.
Qed.

Example sum_rounding_bound_example : Rabs (v_of (example_step AdaGradBody) - 8) <= 8.01 * u.
Proof.
  pose proof (sum_rounding_bound power false false halves underway 2) as bound.
  unfold example_step. conclude bound.
Qed.

Example v_rounding_bound_example : Rabs (v_of (example_step (AdamBody One)) - 4) <= 8.01 * u.
Proof.
  unshelve epose proof (v_rounding_bound power false false halves underway 2 _ _ _ _ One
                          (or_intror (or_introl eq_refl))) as bound; [cbn; lra .. |].
  unfold example_step, square_bound in *. conclude bound.
Qed.

Example vmax_rounding_bound_example :
  Rabs (vmax_of (example_step (AMSGradBody One)) - 4) <= 8.01 * u.
Proof.
  unshelve epose proof (vmax_rounding_bound power false false halves underway 2 _ _ _ One) as bound;
    [cbn; lra .. |].
  unfold example_step, square_bound in *. conclude bound.
Qed.
