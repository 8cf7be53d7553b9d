(** Closed-form bounds on x after one binary32 step, from the state that the step stores. *)
Require Import Reals Lra.
From Flocq Require Import Core.
From Truestep Require Import Base.Step Base.Power Base.RealOps Base.Formulas Base.Format.
From Truestep Require Import Rounding.Families Rounding.Shape Rounding.Single Rounding.Divisor.
Open Scope R_scope.

Definition clipped (k : Op.coefficients R) (box : bool) x :=
  if box then clip (Op.low k) (Op.high k) x else x.

(** The box is exact, and brings no two points further apart. *)
Lemma confine_error pow k box x y :
  Rabs (confine (binary32 pow) k box x - clipped k box y) <= Rabs (x - y).
Proof.
  destruct box; [| apply Rle_refl]. pose proof (abs_between (x - y)). apply Rabs_le. cbn.
  unfold clip, if_less, Rmax, Rmin. destruct (Rlt_dec (Op.high k) x), (Rle_dec (Op.high k) y),
    (Rlt_dec _ (Op.low k)), (Rle_dec (Op.low k) _); lra.
Qed.

Lemma move_error pow k box x d exact_d error : Rabs (d - exact_d) <= error ->
  let kept := Op.keep k * x in
  let exact := Op.step k * exact_d + kept in
  Rabs (move (binary32 pow) k box x d - clipped k box exact)
  <= two_term_bound exact kept + (1 + u) * Rabs (Op.step k) * error.
Proof.
  intros off kept exact. eapply Rle_trans; [apply confine_error |].
  eapply Rle_trans;
    [apply (round32_after _ _ (Rabs (Op.step k) * error + (u * Rabs kept + eta))) |].
  - replace (_ - exact) with (Op.step k * (d - exact_d) + (round32 kept - kept))
      by (unfold exact, kept; cbn; ring).
    eapply Rle_trans; [apply Rabs_triang |]. rewrite Rabs_mult.
    auto using Rplus_le_compat, Rmult_le_compat_l, Rabs_pos, round32_error.
  - unfold two_term_bound. lra.
Qed.

Section Step.
  Variables (pow : R -> R -> R) (f : family) (l2 box : bool).
  Variables (k : Op.coefficients R) (e : element R) (g : R).
  Let z := prepared (binary32 pow) k l2 e g.
  Let after := traced f l2 box R (binary32 pow) k e g.
  Let kept := Op.keep k * x_of e.

  (** SGD. The direction d is z, or the stored buffer, or Nesterov's z + momentum buffer, which
      costs one rounding. *)
  Theorem sgd_x_rounding_bound d error :
    let ahead := Op.momentum k * buffer_of after + z in
    f = SgdBody /\ d = z /\ error = 0 \/
    f = MomentumBody false /\ d = buffer_of after /\ error = 0 \/
    f = MomentumBody true /\ d = ahead /\ error = u * Rabs ahead + eta ->
    let x := Op.step k * d + kept in
    Rabs (x_of after - clipped k box x)
    <= two_term_bound x kept + (1 + u) * Rabs (Op.step k) * error.
  Proof.
    intros ahead which x. unfold after at 1. rewrite traced_x. apply move_error. fold after z.
    unfold ahead in which. clearbody after.
    destruct which as [(-> & -> & ->) | [(-> & -> & ->) | (-> & -> & ->)]];
      [| | apply round32_error]; cbn [heading]; rewrite Rminus_diag_eq, Rabs_R0; easy || lra.
  Qed.

  (** AdaGrad, AdaGrad-Scalar, RMSProp, Adam, AMSGrad and Adamix. The quotient q errs by 3.54u
      relatively, and with a power by at most 6.44u + 1.01 rho. *)
  Theorem adaptive_x_rounding_bound rho :
    let p := exponent_of f in
    divides f -> divisor_conditions pow rho k p (radicand f after) ->
    let H := sqrt (radicand f after + Op.eps_inside k) * Op.root_scale k + Op.eps_outside k in
    let q := numerator f after z / power H (exponent_value p k) in
    let x := Op.step k * q + kept in
    Rabs (x_of after - clipped k box x) <= two_term_bound x kept +
      (1 + u) * Rabs (Op.step k) * (1.01 * ((roundings p + 1) * u + rho) * Rabs q + eta).
  Proof.
    intros p adaptive conditions H q x. unfold after at 1. rewrite traced_x_divides by assumption.
    now apply move_error, quotient_error.
  Qed.
End Step.

Example sgd_x_rounding_bound_example :
  Rabs (x_of (Bodies.sgd R (binary32 power) halves underway 2) - 0.998) <= 2 * u.
Proof.
  unshelve epose proof (sgd_x_rounding_bound power SgdBody false false halves underway 2 2 0 _)
    as bound; [rewrite prepared_two; auto |].
  cbv [traced clipped] in bound. rewrite Rmult_0_r in bound. conclude bound.
Qed.

Lemma example_moments :
  let after := Bodies.adam R (binary32 power) halves underway 2 in m_of after = 3 /\ v_of after = 4.
Proof.
  cbn. rewrite (round32_integer 2 (1 * 2)), (round32_integer 1 (0.5 * 2)),
    (round32_integer 2 (0.5 * 4)) by (reflexivity || lra).
  split; apply round32_integer; reflexivity || lra.
Qed.

(** A whole Adam step, from x = 1, errs by at most 2.01u. *)
Example adaptive_x_rounding_bound_example :
  Rabs (x_of (Bodies.adam R (binary32 power) halves underway 2) - (1 - 0.001 * 3 / (2 + 1e-8)))
  <= 2.01 * u.
Proof.
  pose proof (adaptive_x_rounding_bound power (AdamBody One) false false halves underway 2 0 I)
    as bound.
  cbv [traced clipped radicand numerator exponent_of exponent_value roundings] in bound.
  destruct example_moments as [m v]. rewrite m, v in bound.
  assert (root : sqrt (4 + 0) = 2) by (apply sqrt_lem_1; lra).
  lapply bound; clear bound.
  - cbn [halves Op.eps_inside Op.root_scale Op.eps_outside Op.step].
    rewrite root, power_1, (Rabs_left (-0.001)) by lra. intro bound. conclude bound.
  - pose proof (bpow_le radix2 (2 - 128) 0 ltac:(easy) : tiny 128 <= 1).
    split; cbn [halves Op.eps_inside Op.root_scale Op.eps_outside]; rewrite ?root;
      [now apply small_integer | now apply small_integer | lra .. | discriminate].
Qed.
