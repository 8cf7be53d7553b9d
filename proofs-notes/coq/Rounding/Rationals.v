(** Rational arithmetic, read in the reals. [autorewrite with real] pushes [Q2R] inwards. *)
Require Import Reals Zpower QArith Qround Qabs Qreals Lra.
From Flocq Require Import Core BinarySingleNaN.
Open Scope R_scope.

Definition less (a b : Q) := negb (Qle_bool b a).

Definition two_to (e : Z) : Q :=
  match e with Zneg p => 1 # Pos.iter xO xH p | _ => inject_Z (2 ^ e) end.

Definition grain := two_to (-40).

(** Up to a multiple of [grain], which keeps the numbers short. *)
Definition round_up (a : Q) : Q := (inject_Z (Qceiling (a / grain)) * grain)%Q.

Definition rational {prec emax} (a : binary_float prec emax) : Q :=
  match a with
  | B754_finite sign m e _ => Qred (inject_Z (cond_Zopp sign (Zpos m)) * two_to e)
  | _ => 0
  end.

Lemma Q2R_integer n : Q2R (inject_Z n) = IZR n.
Proof. unfold Q2R. cbn. lra. Qed.

Lemma Q2R_zero : Q2R 0 = 0.
Proof. apply (Q2R_integer 0). Qed.

Lemma Q2R_reduced a : Q2R (Qred a) = Q2R a.
Proof. apply Qeq_eqR, Qred_correct. Qed.

Lemma Q2R_quotient a b : Q2R (a / b) = Q2R a / Q2R b.
Proof.
  destruct (Qeq_dec b 0) as [zero | nonzero]; [| now apply Q2R_div].
  rewrite (Qeq_eqR (a / b) 0), (Qeq_eqR _ _ zero), Q2R_zero.
  - unfold Rdiv. rewrite Rinv_0. ring.
  - rewrite zero. apply Qmult_0_r.
Qed.

Lemma Q2R_abs a : Q2R (Qabs a) = Rabs (Q2R a).
Proof.
  apply Qabs_case; intros sign%Qle_Rle; rewrite Q2R_zero in sign.
  - now rewrite Rabs_pos_eq.
  - now rewrite Q2R_opp, Rabs_left1.
Qed.

Lemma Q2R_two_to e : Q2R (two_to e) = bpow radix2 e.
Proof.
  destruct e; try apply Q2R_integer. unfold Q2R, two_to. cbn [Qnum Qden bpow].
  change (Pos.iter xO xH p) with (shift_pos p 1).
  now rewrite shift_pos_correct, Z.mul_1_r, Rmult_1_l.
Qed.

#[export] Hint Rewrite Q2R_zero Q2R_plus Q2R_minus Q2R_opp Q2R_mult Q2R_quotient Q2R_abs
  Q2R_reduced Q2R_two_to : real.

Lemma Q2R_rational {prec emax} (a : binary_float prec emax) : Q2R (rational a) = B2R a.
Proof.
  destruct a; try apply Q2R_zero. unfold rational.
  now rewrite Q2R_reduced, Q2R_mult, Q2R_integer, Q2R_two_to.
Qed.

Lemma Qeq_bool_true a b : Qeq_bool a b = true -> Q2R a = Q2R b.
Proof. now intros ?%Qeq_bool_eq%Qeq_eqR. Qed.

Lemma Qle_bool_true a b : Qle_bool a b = true -> Q2R a <= Q2R b.
Proof. now intros ?%Qle_bool_imp_le%Qle_Rle. Qed.

Lemma less_true a b : less a b = true -> Q2R a < Q2R b.
Proof.
  unfold less. intro test. apply Qlt_Rlt, Qnot_le_lt. intros order%Qle_bool_iff.
  now rewrite order in test.
Qed.

Lemma round_up_above a : Q2R a <= Q2R (round_up a).
Proof.
  apply Qle_Rle. rewrite <- (Qmult_div_r a grain), Qmult_comm at 1 by easy.
  apply Qmult_le_compat_r; [apply Qle_ceiling | easy].
Qed.
