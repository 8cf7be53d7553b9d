(** The kernels' operations on real numbers, exact or rounded. *)
Require Import Reals.
From Truestep Require Import Base.Power.
From Truestep Require Export Base.Choice.
From Truestep Require Base.Op.
Open Scope R_scope.

(** Each result passes through [round]. Nothing overflows. [tiny] is the format's smallest normal
    number, and [pow] is what the general power returns. *)
Definition rounded (round : R -> R) (pow : R -> R -> R) (tiny : R) : Op.operations R := {|
  Op.integer := IZR;
  Op.smallest_normal := tiny;
  Op.neg a := - a;
  Op.add a b := round (a + b);
  Op.sub a b := round (a - b);
  Op.mul a b := round (a * b);
  Op.div a b := round (a / b);
  Op.fma a b c := round (a * b + c);
  Op.sqrt a := round (sqrt a);
  Op.if_less := if_less;
  Op.power := pow |}.

Definition reals (tiny : R) : Op.operations R := rounded (fun a => a) power tiny.

(** A value of which nothing can be proved. It stands where the C++ throws. *)
Definition undefined : R. Proof. exact 0. Qed.
