(** The relative error of the binary32 divisor, and of the quotient, given the stored state. *)
Require Import Reals Lra Lia.
From Flocq Require Import Core Plus_error Relative.
From Truestep Require Import Base.Ieee Base.Power Base.RealOps Base.Format Rounding.Drift.
From Truestep Require Import Rounding.Families Rounding.Shape Rounding.Single.
Open Scope R_scope.

Definition exponent_value p (k : Op.coefficients R) :=
  match p with
  | One => 1 | General => Op.gamma k
  | ThreeQuarters => 3 / 4 | Half => 1 / 2 | Quarter => 1 / 4 | Zero => 0
  end.

(** The divisor's relative error, in units of u and to first order. *)
Definition roundings p :=
  match p with
  | One | General => 2.5 | ThreeQuarters => 5.375 | Half => 2.25 | Quarter => 2.125 | Zero => 0
  end.

Lemma tiny_range : 0 < 2 * tiny 128 <= 1.
Proof.
  pose proof (bpow_gt_0 radix2 (2 - 128)). pose proof (bpow_le radix2 (2 - 128) (-1) ltac:(easy)).
  change (bpow radix2 (-1)) with (/ 2) in *. unfold tiny. lra.
Qed.

Lemma off_by_one_rounding a : Rabs (round32 a - a) <= u * Rabs a -> off (1.002 * u) a (round32 a).
Proof. apply off_of_error. lra. Qed.

Lemma off_rounded d a a' :
  off d a a' -> d <= 1 / 2 -> 2 * tiny 128 <= a -> off (d + 1.002 * u) a (round32 a').
Proof.
  intros drift small normal. pose proof tiny_range.
  pose proof (off_at_least_half _ _ _ drift small ltac:(lra)).
  apply (off_chain _ _ _ _ _ drift), off_by_one_rounding, round32_normal.
  rewrite Rabs_pos_eq; lra.
Qed.

(** A sum of floats does not suffer from underflow. *)
Lemma sum_is_relative a b : representable 24 128 a -> representable 24 128 b ->
  off (1.002 * u) (a + b) (round32 (a + b)).
Proof.
  intros a_float b_float. apply off_by_one_rounding.
  destruct (Rle_or_lt (tiny 128) (Rabs (a + b))) as [normal | subnormal];
    [now apply round32_normal |].
  unfold round32. rewrite round_to_fixes, Rminus_diag_eq, Rabs_R0; [| easy |].
  - apply Rmult_le_pos; [lra | apply Rabs_pos].
  - apply FLT_format_plus_small; try easy. apply Rlt_le, (Rlt_le_trans _ _ _ subnormal).
    now apply bpow_le.
Qed.

(** Nor does the root of a float. *)
Lemma root_is_relative a : representable 24 128 a -> off (1.002 * u) (sqrt a) (round32 (sqrt a)).
Proof. intro. now apply off_by_one_rounding, round32_root. Qed.

Section Divisor.
  Variables (pow : R -> R -> R) (rho : R) (k : Op.coefficients R) (p : exponent) (v : R).
  Let H := sqrt (v + Op.eps_inside k) * Op.root_scale k + Op.eps_outside k.
  Let h := base (binary32 pow) k v.

  Record divisor_conditions : Prop := {
    v_is_float : representable 24 128 v;
    eps_is_float : representable 24 128 (Op.eps_inside k);
    radicand_sign : 0 <= v + Op.eps_inside k;
    scale_sign : 0 <= Op.root_scale k;
    eps_sign : 0 <= Op.eps_outside k;
    clear_of_guard : 2 * tiny 128 <= H;
    rho_range : 0 <= rho <= 0.001;
    general_power : p = General -> 0 <= Op.gamma k <= 1 /\
      Rabs (pow h (Op.gamma k) - power h (Op.gamma k)) <= rho * Rabs (power h (Op.gamma k)) }.

  Hypothesis conditions : divisor_conditions.

  Lemma base_drift : off (1.002 * 2.5 * u) H h.
  Proof.
    destruct conditions. pose proof tiny_range.
    eapply off_weaken; [apply off_rounded; [apply off_affine; [| easy | fold H; lra |] | | easy] |].
    - auto using Rmult_le_pos, sqrt_pos.
    - eapply off_chain; [now apply off_root, sum_is_relative |].
      now apply root_is_relative, round_to_representable.
    - lra.
    - lra.
  Qed.

  Lemma power_is_normal gamma : 0 <= gamma <= 1 -> 2 * tiny 128 <= power H gamma.
  Proof. apply power_at_least; [apply tiny_range | apply conditions]. Qed.

  Lemma divisor_drift :
    off (1.002 * (roundings p * u + rho))
        (power H (exponent_value p k)) (raise (binary32 pow) k p h).
  Proof.
    pose proof base_drift as whole. pose proof tiny_range. destruct conditions.
    pose proof (power_is_normal (1 / 2) ltac:(lra)) as half_normal.
    pose proof (power_is_normal (1 / 4) ltac:(lra)) as quarter_normal.
    pose proof (power_is_normal (3 / 4) ltac:(lra)) as product_normal.
    rewrite ?power_half, ?power_quarter, ?power_three_quarters in * by lra.
    epose proof (off_rounded _ _ _ (off_root _ H _ ltac:(lra) whole) ltac:(lra) half_normal)
      as half.
    epose proof (off_rounded _ _ _ (off_root _ _ _ (sqrt_pos H) half) ltac:(lra) quarter_normal)
      as quarter.
    destruct p; cbn [roundings exponent_value raise];
      rewrite ?power_1, ?power_half, ?power_quarter, ?power_three_quarters, ?power_0 by lra.
    - apply (off_weaken _ _ _ _ whole). lra.
    - destruct (general_power0 eq_refl) as [exponent error].
      eapply off_weaken; [eapply off_chain; [apply off_power, whole; lra |] |].
      + now apply off_of_error, error.
      + nra.
    - eapply off_weaken; [apply (off_rounded _ _ _ (off_product _ _ _ _ _ _ half quarter)) |]; lra.
    - apply (off_weaken _ _ _ _ half). lra.
    - apply (off_weaken _ _ _ _ quarter). lra.
    - apply off_exact. lra.
  Qed.

  Lemma quotient_error n :
    let q := n / power H (exponent_value p k) in
    Rabs (quotient (binary32 pow) n (raise (binary32 pow) k p h) - q)
    <= 1.01 * ((roundings p + 1) * u + rho) * Rabs q + eta.
  Proof.
    pose proof divisor_drift as drift. pose proof tiny_range. pose proof (rho_range conditions).
    assert (0 <= roundings p <= 6) by (destruct p; cbn; lra).
    assert (2 * tiny 128 <= power H (exponent_value p k)).
    { apply power_is_normal. pose proof (general_power conditions). destruct p; cbn; tauto || lra. }
    intro q. pose proof round32_after as rounding. pose proof eta_range.
    pose proof (off_at_least_half _ _ _ drift ltac:(lra) ltac:(lra)).
    set (h' := raise _ _ _ _) in *. cbn -[tiny eta].
    unfold if_less. destruct (Rlt_dec _ _); [lra |].
    eapply Rle_trans; [eapply rounding, error_of_off, off_divisor, drift; lra |].
    fold q. pose proof (Rabs_pos q). nra.
  Qed.
End Divisor.
