(** The language of the kernels. A traced kernel is a function of these operations, so each choice
    of them gives it a meaning: real, rounded, or IEEE. Use the names qualified, as [Op.add]. *)
Require Import ZArith.
From Truestep Require Import Base.Step.

(** Those of fast/scalar_ops.h. [power] stands for general_power of fast/power-inl.h. *)
Record operations (T : Type) := {
  integer : Z -> T;
  smallest_normal : T;
  neg : T -> T;
  add : T -> T -> T;
  sub : T -> T -> T;
  mul : T -> T -> T;
  div : T -> T -> T;
  fma : T -> T -> T -> T;
  sqrt : T -> T;
  if_less : T -> T -> T -> T -> T;
  power : T -> T -> T }.

(** What general_power itself needs besides. [dyadic m e] is m 2^e. *)
Record bit_operations (T : Type) := {
  dyadic : Z -> Z -> T;
  exponent_into_fraction : T -> T;
  fraction_into_exponent : T -> T }.

(** Coefficients of fast/coefficients.h: worked out once for a step, from the settings. *)
Record coefficients (T : Type) := Coefficients {
  unscale : T; decay : T; step : T; keep : T;
  beta1 : T; rest1 : T; beta2 : T; rest2 : T;
  root_scale : T; eps_inside : T; eps_outside : T; gamma : T;
  momentum : T; feed : T; low : T; high : T }.

Arguments integer {T}. Arguments smallest_normal {T}. Arguments neg {T}. Arguments add {T}.
Arguments sub {T}. Arguments mul {T}. Arguments div {T}. Arguments fma {T}. Arguments sqrt {T}.
Arguments if_less {T}. Arguments power {T}.
Arguments dyadic {T}. Arguments exponent_into_fraction {T}. Arguments fraction_into_exponent {T}.
Arguments Coefficients {T}. Arguments unscale {T}. Arguments decay {T}. Arguments step {T}.
Arguments keep {T}. Arguments beta1 {T}. Arguments rest1 {T}. Arguments beta2 {T}.
Arguments rest2 {T}. Arguments root_scale {T}. Arguments eps_inside {T}.
Arguments eps_outside {T}. Arguments gamma {T}. Arguments momentum {T}. Arguments feed {T}.
Arguments low {T}. Arguments high {T}.

Definition map_coefficients {A B} (f : A -> B) (k : coefficients A) :=
  Coefficients (f (unscale k)) (f (decay k)) (f (step k)) (f (keep k))
    (f (beta1 k)) (f (rest1 k)) (f (beta2 k)) (f (rest2 k))
    (f (root_scale k)) (f (eps_inside k)) (f (eps_outside k)) (f (gamma k))
    (f (momentum k)) (f (feed k)) (f (low k)) (f (high k)).

(** The two halves of a kernel. A body's last argument is the gradient. *)
Definition recipe := forall T, operations T -> settings T -> coefficients T.
Definition body := forall T, operations T -> coefficients T -> element T -> T -> element T.

(** 1 - beta^t by squaring: the one loop in the kernels' arithmetic, which no trace can hold.
    Tie/Correction.v compares it with the C++ loop, unrolled. *)
Fixpoint times_power {T} (o : operations T) (product beta : T) (t : positive) : T :=
  match t with
  | xH => mul o product beta
  | xO half => times_power o product (mul o beta beta) half
  | xI half => times_power o (mul o product beta) (mul o beta beta) half
  end.

Definition correction {T} (o : operations T) (beta : T) (t : nat) : T :=
  sub o (integer o 1) (times_power o (integer o 1) beta (Pos.of_nat t)).
