(** The parameter's sum: k roundings, wherever they fall, cost gamma_k of the terms' magnitudes. *)
Require Import Reals List Permutation Lra Lia.
From Flocq Require Import Raux.
From Truestep Require Import Envelope.Intervals Envelope.Rounding Envelope.Honest.
From Truestep Require Traced.Envelope.
Import ListNotations.
Open Scope R_scope.

Fixpoint sum_of (f : R -> R) (l : list R) :=
  match l with [] => 0 | x :: rest => f x + sum_of f rest end.

Notation exact_sum := (sum_of (fun x => x)).
Notation magnitudes := (sum_of Rabs).

(** gamma_4/4, rounded down. *)
Notation per_rounding := (u + 4 * u * u).

Lemma sum_of_parts f l l1 l2 : Permutation l (l1 ++ l2) -> sum_of f l = sum_of f l1 + sum_of f l2.
Proof.
  intro order. transitivity (sum_of f (l1 ++ l2)).
  - induction order; simpl; try congruence. ring.
  - clear order. induction l1 as [| x l1 IH]; simpl; rewrite ?IH; ring.
Qed.

Lemma sum_size l : Rabs (exact_sum l) <= magnitudes l.
Proof. induction l; simpl; [rewrite Rabs_R0 | generalize (Rabs_triang a (exact_sum l))]; lra. Qed.

Lemma magnitudes_not_negative l : 0 <= magnitudes l.
Proof. apply Rle_trans with (2 := sum_size l), Rabs_pos. Qed.

Lemma added_error k l y :
  added k l y -> INR k <= 3 ->
  Rabs (y - exact_sum l) <= INR k * (per_rounding * magnitudes l + 1.25 * tiny).
Proof.
  induction 1 as [k x | k1 k2 l l1 l2 y1 y2 order _ IH1 _ IH2 | k l x y _ IH step]; intro few.
  - simpl. rewrite !Rplus_0_r, Rminus_diag_eq, Rabs_R0 by easy.
    apply Rmult_le_pos; [apply pos_INR | generalize (Rabs_pos x); lra].
  - rewrite plus_INR, !(sum_of_parts _ _ _ _ order) in *.
    pose proof (pos_INR k1) as some1. pose proof (pos_INR k2) as some2.
    apply Rabs_le_inv in IH1, IH2; [| lra..].
    pose proof (Rmult_le_pos _ _ some1 (magnitudes_not_negative l2)).
    pose proof (Rmult_le_pos _ _ some2 (magnitudes_not_negative l1)). apply Rabs_le. lra.
  - rewrite S_INR in *. pose proof (rounded_again _ _ _ _ _ step (IH ltac:(lra)) (sum_size l)).
    pose proof (magnitudes_not_negative l) as sign.
    pose proof (Rmult_le_compat_r _ (INR k) 2 sign ltac:(lra)). lra.
Qed.

(** x (1 - k) is among the sums of x and -k x, with the two roundings that decay brings. *)
Lemma folded_decay x k factor y :
  near u (1 - k) factor -> rounds (x * factor) y -> added 2 [x; - (k * x)] y.
Proof.
  unfold near at 1. intros first second. apply (rounded_sum _ _ (x * factor)); [| easy].
  apply (rounded_sum _ _ (x + - (k * x)));
    [apply (two_sums 0 0 _ [x] [- (k * x)]); easy || constructor |].
  left. unfold near. replace (x + - (k * x)) with (x * (1 - k)) by ring.
  rewrite <- Rmult_minus_distr_l, !Rabs_mult.
  generalize (Rmult_le_compat_l _ _ _ (Rabs_pos x) first). lra.
Qed.

(** What the C++ charges for a term, and takes off for the last rounding. *)
Definition sum_term :=
  match Envelope.begin_sum (Between 0 0) with Terms _ _ _ e => - e | _ => 0 end.

Definition sum_in '(l, k) (s : sum) :=
  match s with
  | Terms lo hi magnitude error =>
      lo <= exact_sum l <= hi /\ magnitudes l <= magnitude /\ (INR k - 1) * sum_term <= error
  | AnySum => True
  end.

Lemma begin_sum_in x X : inside x X -> sum_in ([x], 0%nat) (Envelope.begin_sum X).
Proof.
  destruct X; [| easy]. unfold sum_in, sum_term. simpl. intro in_x.
  generalize (below_magnitude _ _ _ in_x). lra.
Qed.

Lemma subtract_in before S x X after :
  sum_in before S -> inside x X ->
  (subtracted 1 before x after -> sum_in after (Envelope.subtract S X)) /\
  (subtracted 2 before x after -> sum_in after (Envelope.subtract_decay S X)).
Proof.
  destruct before as [l k]. intros in_s in_x. split; intros ->; destruct S, X; try easy.
  all: generalize (below_magnitude _ _ _ in_x); unfold sum_in, sum_term in *; rewrite plus_INR.
  all: simpl in *; rewrite Rabs_Ropp; lra.
Qed.

Lemma end_sum_inside terms S y : sum_in terms S -> ended terms y -> inside y (Envelope.end_sum S).
Proof.
  destruct terms as [l k], S as [lo hi magnitude error |]; [| easy]. cbn [Envelope.end_sum].
  intros (in_sum & size & budget) [[some few] computed]. paths.
  assert (count : 0 <= INR (k - 1) <= 3 /\ INR (k - 1) = INR k - 1).
  { rewrite minus_INR by easy. apply le_INR in some, few. simpl in *. lra. }
  apply added_error, Rabs_le_inv in computed; [| easy].
  assert (INR (k - 1) * per_rounding * magnitudes l <= error * magnitude).
  { unfold sum_term in budget. simpl in budget.
    apply Rmult_le_compat; auto using magnitudes_not_negative; lra. }
  simpl. lra.
Qed.
