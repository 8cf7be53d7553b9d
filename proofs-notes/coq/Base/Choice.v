(** How the tracer prints a branch on real numbers. *)
Require Import Reals.

Definition if_less {T} (a b : R) (yes no : T) := if Rlt_dec a b then yes else no.
Definition if_equal {T} (a b : R) (yes no : T) := if Req_EM_T a b then yes else no.
