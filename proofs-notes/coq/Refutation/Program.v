(** The syntax of an optimizer's step, and its meaning. A name counts the lets back from the latest,
    and then come g, x and t. *)
Require Import Reals QArith List.
From Truestep Require Import Base.Power Base.Choice Refutation.Problem.
Local Open Scope R_scope.

Inductive unary := Opposite | Square | Root | Exp | Ln | Cos.
Inductive binary := Plus | Minus | Times | Over | Max | Power.

Inductive term :=
| Name (k : nat) | Slot (k : nat) | Whole (n : Z) | Fraction (q : Q)
| Unary (o : unary) (a : term) | Binary (o : binary) (a b : term) | IfLess (a b yes no : term).

Inductive program := Bind (a : term) (rest : program) | Return (x : term) (state : list term).

Definition push {T} (latest : T) (earlier : nat -> T) k :=
  match k with O => latest | S k => earlier k end.

Definition unary_meaning o x :=
  match o with
  | Opposite => - x | Square => x * x | Root => sqrt x | Exp => exp x | Ln => ln x | Cos => cos x
  end.

Definition binary_meaning o x y :=
  match o with
  | Plus => x + y | Minus => x - y | Times => x * y | Over => x / y
  | Max => Rmax x y | Power => power x y
  end.

Fixpoint value (state names : nat -> R) e :=
  match e with
  | Name k => names k
  | Slot k => state k
  | Whole n => IZR n
  | Fraction q => Q2R q
  | Unary o a => unary_meaning o (value state names a)
  | Binary o a b => binary_meaning o (value state names a) (value state names b)
  | IfLess a b yes no =>
      if_less (value state names a) (value state names b)
        (value state names yes) (value state names no)
  end.

Fixpoint result (state names : nat -> R) p :=
  match p with
  | Bind a rest => result state (push (value state names a) names) rest
  | Return x next => (value state names x, map (value state names) next)
  end.

Definition meaning p : optimizer :=
  fun t x g state => result state (push g (push x (push t (fun _ => 0)))) p.

(** To compare a program with a step, Coq must unfold these, and not the functions of the reals. *)
Strategy expand [push unary_meaning binary_meaning value result meaning].
