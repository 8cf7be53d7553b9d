(** The oracle's data, and the words in which Traced/Envelope.v is written. The fields are those of
    the C++. A value whose numbers are NaN is "anything". *)
Require Import Reals Lra.
From Flocq Require Import Core.
From Truestep Require Base.Power.
From Truestep Require Export Base.Choice.
Open Scope R_scope.

Inductive interval := Between (lo hi : R) | Anything.
Inductive scalar := Product (lo hi growth operations : R) | AnyScalar.
Inductive factor := Factor (lo hi underflow headroom is_one : R) | AnyFactor.
Inductive weight := Weight (beta rest on_state on_input : R) | AnyWeight.
Inductive sum := Terms (lo hi magnitude error : R) | AnySum.

Definition inside (y : R) (a : interval) :=
  match a with Between lo hi => lo <= y <= hi | Anything => True end.

(** The power of two at or below |a|. *)
Definition binade (a : R) := if_equal a 0 0 (bpow radix2 (mag radix2 a - 1)).

(** (a + shift) - shift, where the sum is rounded to a double. The difference is exact. *)
Definition there_and_back (a shift : R) :=
  round radix2 (FLT_exp (-1074) 53) ZnearestE (a + shift) - shift.

(** Unfolds a primitive, and first settles the tests of its arguments that have a known answer.
    Its paths share much, so this is far quicker than to write them all out. *)
Ltac settle primitive :=
  cbv beta iota delta [primitive];
  repeat match goal with
         | known : ?a = ?b |- context [@if_equal ?T ?a ?b] => rewrite (@when_same T a b known)
         | _ : 1 <= ?a |- context [@if_equal ?T ?a 0] => rewrite (@when_different T a 0) by lra
         end;
  cbv beta zeta.

(** One goal for each path through a traced primitive on which it does not give up. [prune] may
    refute a path as soon as it is taken. *)
Ltac paths_with prune :=
  cbv zeta;
  repeat lazymatch goal with
         | |- ?P (if_less _ _ _ _) => apply (if_less_cases P); intro; try exact I; try prune
         | |- ?P (if_equal _ _ _ _) => apply (if_equal_cases P); intro; try exact I; try prune
         end.
Ltac paths := paths_with fail.
Ltac possible_paths := paths_with ltac:(exfalso; lra).

Lemma below_magnitude lo hi y : lo <= y <= hi -> Rabs y <= Rmax (- lo) hi.
Proof. intro. by_cases. Qed.

(** The C++ [same_sign]: an end is cut off at zero where the signs do not reach beyond it. *)
Lemma same_sign_inside y lo hi signs_lo signs_hi :
  lo <= y <= hi -> (0 <= signs_lo -> 0 <= y) -> (signs_hi <= 0 -> y <= 0) ->
  inside y (Between (if_less signs_lo 0 lo (Rmax 0 lo)) (if_less 0 signs_hi hi (Rmin 0 hi))).
Proof. intros. simpl. by_cases. Qed.
