(** Rounding to nearest even in a binary format with subnormals and no overflow.
    Binary32 has [prec] = 24 and [emax] = 128. *)
Require Import Reals Lra Lia.
From Flocq Require Import Core Relative.
Open Scope R_scope.

Lemma abs_between a : - Rabs a <= a <= Rabs a.
Proof. apply Rabs_le_inv, Rle_refl. Qed.

Section Format.
  Context (prec emax : Z) {digits : Prec_gt_0 prec}.
  Notation exponents := (FLT_exp (3 - emax - prec) prec).

  Definition representable : R -> Prop := generic_format radix2 exponents.
  Definition round_to : R -> R := round radix2 exponents ZnearestE.

  (** In binary32: u = 2^-24, eta = 2^-150 and the smallest normal number, 2^-126. *)
  Definition roundoff := bpow radix2 (- prec).
  Definition underflow := bpow radix2 (2 - emax - prec).
  Definition tiny := bpow radix2 (2 - emax).

  Lemma round_to_monotone a b : a <= b -> round_to a <= round_to b.
  Proof. apply round_le; auto with typeclass_instances. Qed.

  Lemma round_to_representable a : representable (round_to a).
  Proof. apply generic_format_round; auto with typeclass_instances. Qed.

  Lemma round_to_fixes a : representable a -> round_to a = a.
  Proof. apply round_generic; auto with typeclass_instances. Qed.

  Lemma small_integer n : (3 <= emax + prec)%Z -> (Z.abs n < 2 ^ prec)%Z -> representable (IZR n).
  Proof.
    intros range small. apply generic_format_FLT, (FLT_spec _ _ _ _ (Float radix2 n 0)).
    - unfold F2R. cbn. ring.
    - exact small.
    - cbn [Fexp]. lia.
  Qed.

  Lemma half_of_bpow e : / 2 * bpow radix2 (e + 1) = bpow radix2 e.
  Proof. rewrite bpow_plus_1. cbn. lra. Qed.

  Lemma round_to_error a : Rabs (round_to a - a) <= roundoff * Rabs a + underflow.
  Proof.
    destruct (error_N_FLT radix2 (3 - emax - prec) prec digits (fun n => negb (Z.even n)) a)
      as (relative & absolute & small & smaller & _ & split).
    replace (3 - emax - prec)%Z with (2 - emax - prec + 1)%Z in smaller by lia.
    rewrite half_of_bpow in small, smaller. unfold round_to, roundoff, underflow. rewrite split.
    replace (a * (1 + relative) + absolute - a) with (relative * a + absolute) by ring.
    eapply Rle_trans; [apply Rabs_triang |]. rewrite Rabs_mult. pose proof (Rabs_pos a). nra.
  Qed.

  Lemma round_to_normal a : tiny <= Rabs a -> Rabs (round_to a - a) <= roundoff * Rabs a.
  Proof.
    intro normal. unfold roundoff. rewrite <- half_of_bpow. apply relative_error_N_FLT; [easy |].
    now replace (3 - emax - prec + prec - 1)%Z with (2 - emax)%Z by lia.
  Qed.

  (** The most that rounding moves a number of magnitude at most m. As 0 is representable,
      that is never more than m. *)
  Definition slip (m : R) := Rmin m (roundoff * m + underflow).

  Lemma round_to_slip a m : Rabs a <= m -> Rabs (round_to a - a) <= slip m.
  Proof.
    intro bounded. apply Rmin_glb.
    - destruct (round_N_pt radix2 exponents (fun n => negb (Z.even n)) a) as [_ nearest].
      specialize (nearest 0 (generic_format_0 _ _)). rewrite Rminus_0_l, Rabs_Ropp in nearest.
      unfold round_to. lra.
    - pose proof (round_to_error a). assert (0 <= roundoff) by apply bpow_ge_0. nra.
  Qed.
End Format.

#[global] Instance float32_has_digits : Prec_gt_0 24 := eq_refl.
#[global] Instance float64_has_digits : Prec_gt_0 53 := eq_refl.
