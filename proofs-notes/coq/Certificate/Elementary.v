(** Enclosures of exp, ln and cos, to some 50 bits. For exp and cos the argument is halved until
    two terms of the series are enough, and the function's formula for 2x leads back. *)
Require Import Reals Lra Psatz.
From Flocq Require Import Core.
From Truestep Require Import Base.Power Base.Choice Certificate.Enclosure Certificate.Functions.
Local Open Scope R_scope.

Ltac by_parts :=
  lazymatch goal with
  | |- encloses (integer _) _ => apply integer_encloses
  | |- encloses (add _ _) _ => apply add_encloses; by_parts
  | |- encloses (sub _ _) _ => apply sub_encloses; by_parts
  | |- encloses (mul _ _) _ => apply mul_encloses; by_parts
  | |- encloses (div _ _) _ => apply div_encloses; by_parts
  | |- encloses (inverse _) _ => apply inverse_encloses; by_parts
  | known : encloses ?X _ |- encloses ?X _ => exact known
  end.

Section Halving.
  Context (f : R -> R) (bits : positive) (near_zero doubled : enclosure -> enclosure).

  Fixpoint by_halving (fuel : nat) X :=
    match fuel with
    | O => Unknown
    | S fuel =>
        if below (abs X) (point 1 (Zneg bits)) then near_zero X
        else doubled (by_halving fuel (scaled (-1) X))
    end.

  Lemma by_halving_encloses fuel :
    (forall X x, encloses X x -> - / 2 <= x <= / 2 -> encloses (near_zero X) (f x)) ->
    (forall Y x, encloses Y (f x) -> encloses (doubled Y) (f (2 * x))) ->
    twins1 (by_halving fuel) f.
  Proof.
    intros base step. induction fuel as [| fuel halved]; intros X x in_x; [easy | cbn [by_halving]].
    destruct (below _ _) eqn:small.
    - apply (below_is_right _ _ _ _ (abs_encloses _ _ in_x) (point_encloses _ _)) in small.
      assert (two_to (Zneg bits) <= / 2) by (apply (bpow_le radix2 _ (-1)); Lia.lia).
      apply base; [easy | by_cases].
    - replace x with (2 * (x * two_to (-1))) by (simpl; lra).
      now apply step, halved, scaled_encloses.
  Qed.
End Halving.

(** * exp
    It is exp x - 1 that is doubled, so that no bits are lost. *)
Definition growth :=
  by_halving 56 (fun X => hull X (add X (mul (integer 2) (mul X X))))
    (fun D => mul D (add D (integer 2))) 68.

Lemma growth_encloses : twins1 growth (fun x => exp x - 1).
Proof.
  apply by_halving_encloses.
  - intros X x ? small. apply hull_between with x (x + 2 * (x * x)); [by_parts.. |].
    pose proof (exp_ineq1_le x). pose proof (exp_ineq1_le (- x)).
    assert (exp x * exp (- x) = 1) by now rewrite <- exp_plus, Rplus_opp_r, exp_0.
    assert (exp x * (1 - x) <= 1) by nra. assert (0 <= x * x * (1 - 2 * x)) by nra. nra.
  - intros D x ?. replace (exp (2 * x) - 1) with ((exp x - 1) * (exp x - 1 + 2)); [by_parts |].
    rewrite RIneq.double, exp_plus. ring.
Qed.

Definition moderate_exp X :=
  choose hull (less X (integer 0))
    (fun _ => inverse (add (growth (neg X)) (integer 1))) (fun _ => add (growth X) (integer 1)).

Lemma moderate_exp_encloses : twins1 moderate_exp exp.
Proof.
  intros X x ?. apply by_sign with x; [easy | intros _..].
  - replace (exp x) with (/ (exp (- x) - 1 + 1)).
    + apply inverse_encloses, add_encloses; [now apply growth_encloses, neg_encloses | by_parts].
    + rewrite <- (Rinv_inv (exp x)), exp_Ropp. f_equal. ring.
  - replace (exp x) with (exp x - 1 + 1) by ring.
    apply add_encloses; [now apply growth_encloses | by_parts].
Qed.

Definition exponential X :=
  if below X (integer (-1024)) then hull (integer 0) (moderate_exp (integer (-1024)))
  else moderate_exp X.

Lemma exponential_encloses : twins1 exponential exp.
Proof.
  intros X x in_x. unfold exponential.
  destruct (below _ _) eqn:far; [| now apply moderate_exp_encloses].
  apply (below_is_right _ _ _ _ in_x (integer_encloses _)), exp_increasing in far.
  refine (hull_between _ 0 _ (exp (-1024)) _ (integer_encloses 0) _ _).
  - exact (moderate_exp_encloses _ _ (integer_encloses (-1024))).
  - split; apply Rlt_le; [apply exp_pos | easy].
Qed.

(** * ln
    For any guess y, and z = x exp (-y), ln x - y is between 1 - 1/z and z - 1. So nothing need be
    proved of the guess. It is k ln 2 + 2 atanh ((f - 1)/(f + 1)) for x = f 2^k, in 48 bits. *)
Fixpoint odd_series (terms : nat) (odd square : Z) : Z :=
  match terms with
  | O => 0
  | S terms => Z.shiftl 1 48 / odd + Z.shiftr (square * odd_series terms (odd + 2) square) 48
  end.

Definition guess m e :=
  (let unit := Z.shiftl 1 (Z.log2 m) in
   let s := Z.shiftl (m - unit) 48 / (m + unit) in
   (Z.log2 m + e) * 0xb17217f7d1cf + Z.shiftr (s * odd_series 12 1 (Z.shiftr (s * s) 48)) 47)%Z.

Definition logarithm X :=
  match X, below (integer 0) X with
  | Within m _ e, true =>
      let Y := point (guess m e) (-48) in
      let Z := mul X (exponential (neg Y)) in
      add Y (hull (sub (integer 1) (inverse Z)) (sub Z (integer 1)))
  | _, _ => Unknown
  end.

Lemma logarithm_encloses : twins1 logarithm ln.
Proof.
  intros X x in_x. generalize (below_is_right _ _ _ _ (integer_encloses 0) in_x). unfold logarithm.
  destruct X as [m hi e |]; [destruct (below _ _) |]; try exact (fun _ => I).
  intro sign. specialize (sign eq_refl).
  generalize (point_encloses (guess m e) (-48)).
  generalize (point (guess m e) (-48)) (IZR (guess m e) * two_to (-48)). intros Y y in_y.
  pose proof (exponential_encloses _ _ (neg_encloses _ _ in_y)).
  replace (ln x) with (y + (ln x - y)) by ring. apply add_encloses; [easy |].
  apply hull_between with (1 - / (x * exp (- y))) (x * exp (- y) - 1); [by_parts.. |].
  rewrite <- (exp_ln x sign) at 1 4. rewrite <- exp_plus, <- exp_Ropp.
  generalize (exp_ineq1_le (ln x + - y)) (exp_ineq1_le (- (ln x + - y))). lra.
Qed.

(** * cos
    It is 1 - cos x that is doubled. *)
Definition versine :=
  by_halving 36
    (fun X => let S := mul X X in let V := div S (integer 2) in hull (sub V (mul S S)) V)
    (fun V => mul (integer 2) (mul V (sub (integer 2) V))) 54.

Lemma versine_encloses : twins1 versine (fun x => 1 - cos x).
Proof.
  apply by_halving_encloses.
  - intros X x ? small. cbv zeta.
    apply hull_between with (x * x / 2 - x * x * (x * x)) (x * x / 2); [by_parts.. |].
    generalize (pre_cos_bound x 0 ltac:(lra) ltac:(lra)) (Rle_0_sqr (x * x)).
    unfold cos_approx, cos_term, Rsqr. cbn [Nat.mul Nat.add sum_f_R0]. rewrite !INR_IZR_INZ.
    simpl. lra.
  - intros V x ?. replace (1 - cos (2 * x)) with (2 * ((1 - cos x) * (2 - (1 - cos x)))).
    + by_parts.
    + rewrite cos_2a_cos. ring.
Qed.

Definition cosine X := sub (integer 1) (versine X).

Lemma cosine_encloses : twins1 cosine cos.
Proof.
  intros X x ?. replace (cos x) with (1 - (1 - cos x)) by ring.
  apply sub_encloses; [apply integer_encloses | now apply versine_encloses].
Qed.
