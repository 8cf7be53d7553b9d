(** How the tracer prints a branch on real numbers, and how to reason about one. *)
Require Import Reals Lra.
Local Open Scope R_scope.

Definition if_less {T} (a b : R) (yes no : T) := if Rlt_dec a b then yes else no.
Definition if_equal {T} (a b : R) (yes no : T) := if Req_EM_T a b then yes else no.

Lemma if_less_cases {T} (P : T -> Prop) a b yes no :
  (a < b -> P yes) -> (b <= a -> P no) -> P (if_less a b yes no).
Proof. unfold if_less. destruct (Rlt_dec a b); auto using Rnot_lt_le. Qed.

Lemma if_equal_cases {T} (P : T -> Prop) a b yes no :
  (a = b -> P yes) -> (a <> b -> P no) -> P (if_equal a b yes no).
Proof. unfold if_equal. destruct (Req_EM_T a b); auto. Qed.

Lemma when_same {T} a b : a = b -> @if_equal T a b = fun yes _ => yes.
Proof. unfold if_equal. now destruct (Req_EM_T a b). Qed.

Lemma when_different {T} a b : a <> b -> @if_equal T a b = fun _ no => no.
Proof. unfold if_equal. now destruct (Req_EM_T a b). Qed.

Lemma when_below {T} a b : a < b -> @if_less T a b = fun yes _ => yes.
Proof. unfold if_less. now destruct (Rlt_dec a b). Qed.

Lemma when_not_below {T} a b : b <= a -> @if_less T a b = fun _ no => no.
Proof. unfold if_less. destruct (Rlt_dec a b); [lra | easy]. Qed.

(** A goal for each way through the choices, maxima, minima and absolute values. *)
Ltac each_branch :=
  unfold if_less, if_equal, Rabs, Rmax, Rmin in *;
  repeat match goal with
         | |- context [if ?test then _ else _] => destruct test
         | _ : context [if ?test then _ else _] |- _ => destruct test
         end.
Ltac by_cases := each_branch; lra.

(** The kernels' [maximum]. *)
Lemma maximum_is_exact a b : if_less b a a b = Rmax a b.
Proof. by_cases. Qed.
