(** A [paper.] rule apart from its numbers, and the step that the documents give it. *)
Require Import Reals.
From Truestep Require Import Base.Step Base.Power Base.Formulas.
Open Scope R_scope.

(** SGD's step is GD's. [AdamixMax] is [paper.adamix amsgrad=true]. *)
Inductive algorithm :=
  GD | AdaGrad | AdaGradScalar | RMSProp | Adam | AdamEpsInside | AMSGrad | Adamix | AdamixMax.

Inductive schedule := Constant | InverseSqrt | FixedHorizon | Inverse.

Record method := Method {
  algorithm_of : algorithm; boxed : bool; lr_schedule : schedule; beta1_schedule : schedule }.

Definition scheduled (how : schedule) (s : settings R) (value : R) :=
  match how with
  | Constant => value
  | InverseSqrt => value / sqrt (INR (t_of s))
  | FixedHorizon => value / sqrt (INR (horizon s))
  | Inverse => value / INR (t_of s)
  end.

(** The settings with this step's eta and beta1. *)
Definition at_step (d : method) (s : settings R) :=
  Settings (scheduled (lr_schedule d) s (lr s)) (scheduled (beta1_schedule d) s (beta1 s))
    (beta2 s) (eps s) (gamma s) (weight_decay s) (momentum s) (dampening s) (lr_decay s)
    (low s) (high s) (grad_scale s) (t_of s) (horizon s).

Definition formula (a : algorithm) (s : settings R) (e : element R) (g norm2 : R) :=
  match a with
  | GD => gd s e g
  | AdaGrad => adagrad s e g
  | AdaGradScalar => adagrad_scalar s e g norm2
  | RMSProp => rmsprop s e g
  | Adam => adam s e g
  | AdamEpsInside => adam_eps_inside s e g
  | AMSGrad => amsgrad s e g
  | Adamix => adamix s e g
  | AdamixMax => adamix_max s e g
  end.

Definition documented (d : method) s e g norm2 :=
  let stepped := formula (algorithm_of d) (at_step d s) e g norm2 in
  if boxed d then projected s stepped else stepped.

(** The m and the H of x - eta H^-1 m, from the state after the step. *)
Definition direction (a : algorithm) (after : element R) (g : R) :=
  match a with
  | GD | AdaGrad | AdaGradScalar | RMSProp => g
  | _ => m_of after
  end.

Definition metric (a : algorithm) (s : settings R) (after : element R) :=
  match a with
  | GD => 1
  | AdaGrad | AdaGradScalar | RMSProp | Adam => sqrt (v_of after) + eps s
  | AdamEpsInside => sqrt (v_of after + eps s)
  | AMSGrad => sqrt (vmax_of after) + eps s
  | Adamix => power (sqrt (v_of after) + eps s) (gamma s)
  | AdamixMax => power (sqrt (vmax_of after) + eps s) (gamma s)
  end.

(** The step does not divide a non-zero number by zero. *)
Definition defined (d : method) s e g norm2 :=
  let after := documented d s e g norm2 in
  metric (algorithm_of d) s after <> 0 \/ direction (algorithm_of d) after g = 0.
