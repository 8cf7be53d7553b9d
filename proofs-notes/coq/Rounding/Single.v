(** The rounded reals of binary32, in which the closed-form bounds are stated. *)
Require Import Reals Lra Lia.
From Flocq Require Import Core.
From Truestep Require Import Base.Step Base.RealOps Base.Format Rounding.Shape.
From Truestep Require Export Base.Binary32.
Open Scope R_scope.

Definition eta := underflow 24 128.
Definition binary32 pow := rounded round32 pow (tiny 128).

Lemma eta_range : 0 < eta <= / 2 ^ 60.
Proof. unfold eta, underflow. cbn. lra. Qed.

Lemma round32_error a : Rabs (round32 a - a) <= u * Rabs a + eta.
Proof. rewrite u_is_roundoff. now apply round_to_error. Qed.

(** One rounding, of a number that is already off by d. *)
Lemma round32_after a exact d :
  Rabs (a - exact) <= d -> Rabs (round32 a - exact) <= u * Rabs exact + (1 + u) * d + eta.
Proof.
  intro off. pose proof (round32_error a) as error. pose proof (Rabs_triang_inv a exact).
  pose proof eta_range. apply Rabs_le_inv in error. pose proof (Rabs_le_inv _ _ off).
  apply Rabs_le. lra.
Qed.

(** The bound for fma(a, b, c d): of the exact sum, and of its term c d. *)
Definition two_term_bound exact term := u * Rabs exact + (1 + u) * (u * Rabs term + eta) + eta.

Lemma two_terms first term :
  Rabs (round32 (first + round32 term) - (first + term)) <= two_term_bound (first + term) term.
Proof.
  apply round32_after. replace (_ - _) with (round32 term - term) by ring. apply round32_error.
Qed.

Lemma round32_integer n a : a = IZR n -> (Z.abs n < 2 ^ 24)%Z -> round32 a = IZR n.
Proof. intros -> small. now apply round_to_fixes, small_integer. Qed.

(** With no loss scale and no decay added to it, the gradient is used as it is. *)
Lemma prepared_exactly pow k e g :
  Op.unscale k = 1 -> representable 24 128 g -> prepared (binary32 pow) k false e g = g.
Proof. intros one ?. cbn. rewrite one, Rmult_1_l. now apply round_to_fixes. Qed.

Lemma prepared_with_decay pow k e g :
  let exact := Op.decay k * x_of e + Op.unscale k * g in
  Rabs (prepared (binary32 pow) k true e g - exact) <= two_term_bound exact (Op.unscale k * g).
Proof. apply two_terms. Qed.

(** For the examples: lr = 0.001, eps = 1e-8, and every weight is 1/2. The gradient is 2. *)
Definition halves := {|
  Op.unscale := 1; Op.decay := 0; Op.step := -0.001; Op.keep := 1;
  Op.beta1 := 0.5; Op.rest1 := 0.5; Op.beta2 := 0.5; Op.rest2 := 0.5;
  Op.root_scale := 1; Op.eps_inside := 0; Op.eps_outside := 1e-8; Op.gamma := 1;
  Op.momentum := 0.5; Op.feed := 0.5; Op.low := 0; Op.high := 0 |}.

Definition underway : element R := Element 1 4 4 3 4 0.

Lemma prepared_two pow : prepared (binary32 pow) halves false underway 2 = 2.
Proof. now apply prepared_exactly, small_integer. Qed.

(** Ends an example: from the theorem's bound to the round figure of the goal. *)
Ltac conclude bound :=
  cbv zeta in bound; rewrite ?prepared_two in bound; apply Rabs_le_inv in bound; apply Rabs_le;
  unfold two_term_bound in bound; cbn [halves underway x_of m_of v_of vmax_of buffer_of
    Op.step Op.keep Op.beta1 Op.rest1 Op.beta2 Op.rest2 Op.momentum Op.feed] in bound;
  rewrite ?Rmax_right, ?Rabs_pos_eq in bound by lra; pose proof eta_range; lra.
