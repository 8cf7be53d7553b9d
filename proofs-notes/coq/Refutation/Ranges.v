(** The operations of a program on ranges. A range is an enclosure, or all that lies beyond one,
    which is how one computation covers every later t. An unknown operand gives an unknown result,
    unless it is in a branch that is not chosen. *)
Require Import Reals Lra List Bool.
From Truestep Require Import Base.Power Base.Choice Certificate.Enclosure Certificate.Functions.
From Truestep Require Import Certificate.Elementary.
From Truestep Require Import Refutation.Arithmetic Refutation.Powers Refutation.Program.
Local Open Scope R_scope.

Inductive range := Bounded (X : enclosure) | Beyond (X : enclosure).

Definition contains A x :=
  match A with Bounded X => encloses X x | Beyond X => exists y, encloses X y /\ y <= x end.

Definition bounded A := match A with Bounded X => X | Beyond _ => Unknown end.
Definition start A := match A with Bounded X | Beyond X => X end.
Definition known X := match X with Within _ _ _ => true | Unknown => false end.

Lemma bounded_encloses A x : contains A x -> encloses (bounded A) x.
Proof. now destruct A. Qed.

Lemma start_is_below A x : contains A x -> exists y, encloses (start A) y /\ y <= x.
Proof. destruct A; [exists x; split; [easy | lra] | easy]. Qed.

Definition unary_range bits o A :=
  let X := bounded A in
  Bounded match o with
          | Opposite => neg X
          | Square => larger (integer 0) (times bits X X)
          | Root => square_root bits X
          | Exp => exponential X
          | Ln => tight_logarithm X
          | Cos => cosine X
          end.

Lemma unary_range_contains bits o A x :
  contains A x -> contains (unary_range bits o A) (unary_meaning o x).
Proof.
  intros in_x%bounded_encloses. destruct o; cbn [unary_range unary_meaning contains].
  - now apply neg_encloses.
  - rewrite <- (Rmax_right 0 (x * x)) by apply Rle_0_sqr.
    apply larger_encloses; [apply integer_encloses | now apply times_encloses].
  - now apply square_root_encloses.
  - now apply exponential_encloses.
  - now apply tight_logarithm_encloses.
  - now apply cosine_encloses.
Qed.

Definition sum_range A B :=
  match A, B with
  | Bounded X, Bounded Y => Bounded (add X Y)
  | _, _ => Beyond (add (start A) (start B))
  end.

Lemma sum_range_contains A x B y : contains A x -> contains B y -> contains (sum_range A B) (x + y).
Proof.
  intros in_x in_y. assert (contains (Beyond (add (start A) (start B))) (x + y)).
  { apply start_is_below in in_x as (a & ? & ?), in_y as (b & ? & ?).
    exists (a + b). split; [now apply add_encloses | lra]. }
  destruct A, B; try assumption. now apply add_encloses.
Qed.

(** For 0 <= b <= 1, b^t is between 0 and its first value. *)
Definition power_range bits rows B A :=
  match A with
  | Bounded T => looked_up bits rows B T
  | Beyond T =>
      if nonneg_all B && at_most B (integer 1) && nonneg_all T
      then hull (integer 0) (looked_up bits rows B T) else Unknown
  end.

Lemma power_range_encloses bits rows B b A t : Forall true_row rows ->
  encloses B b -> contains A t -> encloses (power_range bits rows B A) (power b t).
Proof.
  intros true_rows in_b. destruct A as [T | T]; [now apply looked_up_encloses |].
  intros (s & in_s & later). unfold power_range. destruct (_ && _) eqn:signs; [| easy].
  apply andb_prop in signs as [[]%andb_prop ?].
  apply hull_between with 0 (power b s); [apply integer_encloses | now apply looked_up_encloses |].
  split; [apply power_nonneg | apply power_falls; split];
    eauto using nonneg_all_is_right, at_most_is_right, integer_encloses.
Qed.

Definition binary_range bits rows o A B :=
  match o with
  | Plus => sum_range A B
  | Minus => sum_range A (Bounded (neg (bounded B)))
  | Times => Bounded (times bits (bounded A) (bounded B))
  | Over => Bounded (over bits (bounded A) (bounded B))
  | Max => Bounded (larger (bounded A) (bounded B))
  | Power => Bounded (power_range bits rows (bounded A) B)
  end.

Lemma binary_range_contains bits rows o A x B y : Forall true_row rows ->
  contains A x -> contains B y -> contains (binary_range bits rows o A B) (binary_meaning o x y).
Proof.
  intros ? in_x in_y.
  pose proof (bounded_encloses _ _ in_x). pose proof (bounded_encloses _ _ in_y).
  destruct o; cbn [binary_range binary_meaning].
  - now apply sum_range_contains.
  - now apply sum_range_contains, neg_encloses.
  - now apply times_encloses.
  - now apply over_encloses.
  - now apply larger_encloses.
  - now apply power_range_encloses.
Qed.

Definition choice_range A B Yes No :=
  if below (bounded A) (start B) then Yes
  else if at_most (bounded B) (start A) then No
  else if known (start A) && known (start B) then Bounded (either (bounded Yes) (bounded No))
  else Bounded Unknown.

Lemma choice_range_contains A x B y Yes yes No no :
  contains A x -> contains B y -> contains Yes yes -> contains No no ->
  contains (choice_range A B Yes No) (if_less x y yes no).
Proof.
  intros in_x in_y ? ?. unfold choice_range.
  destruct (start_is_below _ _ in_x) as (a & in_a & ?), (start_is_below _ _ in_y) as (b & in_b & ?).
  apply bounded_encloses in in_x, in_y. destruct (below _ _) eqn:less.
  { apply (below_is_right _ _ _ _ in_x in_b) in less. now rewrite when_below by lra. }
  destruct (at_most _ _) eqn:more.
  { apply (at_most_is_right _ _ _ _ in_y in_a) in more. now rewrite when_not_below by lra. }
  destruct (_ && _); [apply either_encloses | easy].
  apply if_less_cases; auto using bounded_encloses.
Qed.
