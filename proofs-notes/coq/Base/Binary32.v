(** Rounding to binary32, for the kernels' bounds and for the envelope. *)
Require Import Reals Lra Lia.
From Flocq Require Import Core.
From Truestep Require Import Base.Format.
Open Scope R_scope.

(** The unit roundoff, as a numeral that [lra] can read. *)
Notation u := 0x1p-24.

Definition is_float32 := representable 24 128.
Definition round32 := round_to 24 128.

Lemma u_is_roundoff : u = roundoff 24.
Proof. unfold roundoff. simpl. lra. Qed.

Lemma round32_monotone a b : a <= b -> round32 a <= round32 b.
Proof. now apply round_to_monotone. Qed.

Lemma round32_normal a : tiny 128 <= Rabs a -> Rabs (round32 a - a) <= u * Rabs a.
Proof. rewrite u_is_roundoff. now apply round_to_normal. Qed.

(** The root of a float does not underflow. *)
Lemma round32_root a : is_float32 a -> Rabs (round32 (sqrt a) - sqrt a) <= u * Rabs (sqrt a).
Proof.
  intro float. destruct (Rle_or_lt a 0) as [->%sqrt_neg_0 | positive].
  - unfold round32. rewrite round_to_fixes, Rminus_0_r, Rabs_R0 by apply generic_format_0. lra.
  - apply round32_normal. rewrite Rabs_pos_eq by apply sqrt_pos.
    unfold tiny. rewrite <- sqrt_bpow. apply sqrt_le_1_alt.
    apply Rle_trans with (bpow radix2 (-149)); [now apply bpow_le |].
    apply (generic_format_ge_bpow radix2 (FLT_exp (-149) 24)); try easy. unfold FLT_exp. lia.
Qed.
