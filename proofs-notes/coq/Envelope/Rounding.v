(** One float32 rounding, as loosely as the envelope needs it. *)
Require Import Reals Lra.
From Flocq Require Import Raux.
From Truestep Require Import Envelope.Intervals.
From Truestep Require Export Base.Binary32.
Open Scope R_scope.

(** The smallest normal number, as a numeral. *)
Notation tiny := 0x1p-126.

(** y = x (1 + d) with |d| <= e. *)
Definition near (e x y : R) := Rabs (y - x) <= e * Rabs x.

Definition keeps_sign (x y : R) := (0 <= x -> 0 <= y) /\ (x <= 0 -> y <= 0).

(** Gradually, or by a flush to zero. *)
Definition underflows (x y : R) := Rabs x < tiny /\ Rabs y <= tiny /\ keeps_sign x y.

(** y = x is one of these, which stands for FMA and for excess precision. *)
Definition rounds (x y : R) := near u x y \/ underflows x y.

(** Real roundings are monotone, so they do not pass a number that the format holds. *)
Definition rounds_up_to (held x y : R) := rounds x y /\ keeps_sign (x - held) (y - held).

Definition may_flush (x y : R) := y = x \/ (Rabs x < tiny /\ y = 0).

Lemma near_itself e x : 0 <= e -> near e x x.
Proof. intro. unfold near. rewrite Rminus_diag_eq, Rabs_R0; auto using Rmult_le_pos, Rabs_pos. Qed.

Lemma rounds_exactly x : rounds x x.
Proof. left. apply near_itself. lra. Qed.

Lemma near_nonnegative e x y : near e x y -> 0 <= x -> x * (1 - e) <= y <= x * (1 + e).
Proof. unfold near. intros. by_cases. Qed.

Lemma near_factor e x y : 0 <= e -> near e x y -> exists d, - e <= d <= e /\ y = x * (1 + d).
Proof.
  unfold near. intros sign close. destruct (Req_dec x 0) as [-> | nonzero].
  - exists 0. by_cases.
  - exists ((y - x) / x). split; [apply Rabs_le_inv | now field].
    apply Rmult_le_reg_r with (Rabs x); [now apply Rabs_pos_lt |].
    rewrite <- Rabs_mult. now replace ((y - x) / x * x) with (y - x) by now field.
Qed.

(** y = x (1 + d) + e, with |d| <= u and |e| <= tiny. *)
Lemma rounds_factor x y :
  rounds x y -> exists d, - u <= d <= u /\ Rabs (y - x * (1 + d)) <= tiny.
Proof.
  intros [close | lost].
  - destruct (near_factor u x y) as (d & small & ->); [lra | easy |]. exists d. by_cases.
  - exists 0. unfold underflows, keeps_sign in lost. by_cases.
Qed.

Lemma rounds_nonnegative x y :
  rounds x y -> 0 <= x -> x * (1 - u) <= y <= x * (1 + u) \/ (0 < x < tiny /\ 0 <= y <= tiny).
Proof.
  intros [close | (small%Rabs_lt_inv & lost%Rabs_le_inv & up & down)] positive; [| lra].
  left. now apply near_nonnegative.
Qed.

Lemma rounds_opposite x y : rounds x y -> rounds (- x) (- y).
Proof.
  unfold rounds, near, underflows, keeps_sign. replace (- y - - x) with (- (y - x)) by ring.
  rewrite !Rabs_Ropp. intros [? | ?]; [now left | right; lra].
Qed.

Lemma rounds_error x y : rounds x y -> Rabs (y - x) <= u * Rabs x + tiny.
Proof.
  intros [close | (small%Rabs_lt_inv & lost%Rabs_le_inv & up & down)];
    [unfold near in close; lra |].
  pose proof (Rabs_pos x). apply Rabs_le. lra.
Qed.

Lemma rounds_size x y : rounds x y -> Rabs y <= (1 + u) * Rabs x \/ Rabs y <= tiny.
Proof. unfold rounds, near, underflows. intros [? | ?]; [left; by_cases | tauto]. Qed.

Lemma rounds_sign x y : rounds x y -> keeps_sign x y.
Proof. intros [close | lost]; [unfold near, keeps_sign in *; by_cases | apply lost]. Qed.

(** x stands for [exact], and is rounded once more. *)
Lemma rounded_again x y exact error size :
  rounds x y -> Rabs (x - exact) <= error -> Rabs exact <= size ->
  Rabs (y - exact) <= error + u * (size + error) + tiny.
Proof.
  intros step%rounds_error%Rabs_le_inv close%Rabs_le_inv small%Rabs_le_inv.
  assert (Rabs x <= size + error) by (apply Rabs_le; lra). apply Rabs_le. lra.
Qed.

Lemma abs_product a b A B : Rabs a <= A -> Rabs b <= B -> Rabs (a * b) <= A * B.
Proof. rewrite Rabs_mult. auto using Rmult_le_compat, Rabs_pos. Qed.

(** k roundings err by at most gamma_k = k u/(1 - k u). *)
Lemma many_roundings e k :
  0 <= e <= 1 -> 1 - INR k * e <= (1 - e) ^ k /\ (1 + e) ^ k * (1 - INR k * e) <= 1.
Proof.
  intro small. induction k as [| k [below above]]; [simpl; lra |].
  rewrite S_INR. simpl pow. pose proof (pos_INR k).
  assert (0 <= (1 + e) ^ k * (e * e) * (INR k + 1)).
  { repeat apply Rmult_le_pos; try apply pow_le; lra. }
  split; nra.
Qed.
