(** What the bounds assume of the general power, and a power that meets the assumption. *)
Require Import Reals Lra Lia.
From Flocq Require Import Core BinarySingleNaN.
From Truestep Require Import Base.Ieee Base.Power.
From Truestep Require Import Base.Format Rounding.Finite Rounding.Containment.
Open Scope R_scope.

Section Format.
  Context {prec emax : Z} {digits : Prec_gt_0 prec} {range : Prec_lt_emax prec emax}.
  Notation float := (binary_float prec emax).

  (** A relative error of at most [rho], for gamma in (0, 1) and h = 0 or h in [tiny, 1/tiny]. *)
  Definition accurate (pow : float -> float -> float) (rho : R) :=
    0 <= rho /\ forall h gamma,
      is_finite h = true -> is_finite gamma = true -> is_finite (pow h gamma) = true ->
      power_within (tiny emax) rho (B2R h) (B2R gamma) (B2R (pow h gamma)).

  (** [real_pow] is [pow], read as a function of real numbers. *)
  Definition reads_as (pow : float -> float -> float) (real_pow : R -> R -> R) :=
    forall h gamma,
      is_finite h = true -> is_finite gamma = true -> is_finite (pow h gamma) = true ->
      B2R (pow h gamma) = real_pow (B2R h) (B2R gamma).

  Definition ideal_real_power h gamma := round_to prec emax (power h gamma).

  (** The correctly rounded power. *)
  Definition ideal_power (h gamma : float) : float :=
    let p := power (B2R h) (B2R gamma) in
    let exponents := FLT_exp (3 - emax - prec) prec in
    nearest prec emax (ZnearestE (scaled_mantissa radix2 exponents p)) (cexp radix2 exponents p).

  Lemma ideal_power_reads : reads_as ideal_power ideal_real_power.
  Proof.
    intros h gamma _ _ finite. etransitivity; [apply nearest_is_rounded, finite |].
    apply round_to_fixes, (round_to_representable prec emax).
  Qed.

  Lemma ideal_power_accurate : accurate ideal_power (roundoff prec).
  Proof.
    split; [apply bpow_ge_0 |]. intros h gamma ? ? ? exponent base.
    rewrite ideal_power_reads by assumption. unfold ideal_real_power.
    destruct base as [-> | normal].
    - rewrite power_of_zero, round_to_fixes, Rminus_0_r, Rabs_R0 by (lra || apply generic_format_0).
      lra.
    - assert (0 < tiny emax <= 1).
      { split; [apply bpow_gt_0 | apply (bpow_le radix2 _ 0)]. red in digits, range. lia. }
      assert (tiny emax <= power (B2R h) (B2R gamma)) by (apply power_at_least; lra).
      rewrite <- (Rabs_pos_eq (power _ _)) at 3 by lra. apply round_to_normal; [easy |].
      rewrite Rabs_pos_eq; lra.
  Qed.
End Format.
