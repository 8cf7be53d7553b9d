(** The kernels' operations in IEEE 754 arithmetic, as Flocq defines it: rounded to nearest even,
    with subnormals, infinities and one NaN. *)
Require Import ZArith.
From Flocq Require Import Core BinarySingleNaN.
From Flocq Require Binary Bits.
From Truestep Require Base.Op Base.Format.
Open Scope Z_scope.

Section Format.
  Context (prec emax : Z) `{Prec_gt_0 prec} `{Prec_lt_emax prec emax}.
  Notation number := (binary_float prec emax).

  (** m 2^e, rounded. *)
  Definition nearest (m e : Z) : number := binary_normalize prec emax _ _ mode_NE m e false.

  (** [pow] is the general power. *)
  Definition ieee (pow : number -> number -> number) : Op.operations number := {|
    Op.integer n := nearest n 0;
    Op.smallest_normal := nearest 1 (2 - emax);
    Op.neg := Bopp;
    Op.add := Bplus mode_NE;
    Op.sub := Bminus mode_NE;
    Op.mul := Bmult mode_NE;
    Op.div := Bdiv mode_NE;
    Op.fma := Bfma mode_NE;
    Op.sqrt := Bsqrt mode_NE;
    Op.if_less a b yes no := if Bltb a b then yes else no;
    Op.power := pow |}.
End Format.

Definition float32 := binary_float 24 128.
Definition float64 := binary_float 53 1024.

#[export] Instance float32_has_range : Prec_lt_emax 24 128 := eq_refl.
#[export] Instance float64_has_range : Prec_lt_emax 53 1024 := eq_refl.

Definition float32_of_bits (bits : Z) : float32 := Binary.B2BSN 24 128 (Bits.b32_of_bits bits).
Definition float64_of_bits (bits : Z) : float64 := Binary.B2BSN 53 1024 (Bits.b64_of_bits bits).

Definition bits_of_float32 (a : float32) : Z :=
  Bits.bits_of_b32 (Binary.BSN2B 24 128 Bits.default_nan_pl32 a).

(** The cast from double to float. *)
Definition narrow (a : float64) : float32 :=
  match a with
  | B754_zero sign => B754_zero sign
  | B754_infinity sign => B754_infinity sign
  | B754_nan => B754_nan
  | B754_finite sign m e _ => nearest 24 128 (cond_Zopp sign (Zpos m)) e
  end.
