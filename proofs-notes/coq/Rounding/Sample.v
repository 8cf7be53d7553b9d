(** The numbers of the examples: Adam's first step from x = 1 on g = 3, with lr = 2^-10,
    beta1 = 7/8, beta2 = 1 - 2^-10 and bias correction. *)
Require Import ZArith.
From Truestep Require Import Base.Step Base.Ieee.
From Truestep Require Base.Op.
Open Scope Z_scope.

Definition single : Z -> Z -> float32 := nearest 24 128.
Definition double : Z -> Z -> float64 := nearest 53 1024.

(** With eps = 2^-27 and no weight decay. *)
Definition sample_settings := {|
  lr := double 1 (-10); beta1 := double 7 (-3); beta2 := double 1023 (-10); eps := double 1 (-27);
  gamma := double 1 0; weight_decay := double 0 0; momentum := double 0 0; dampening := double 0 0;
  lr_decay := double 0 0; low := double 0 0; high := double 0 0; grad_scale := double 1 0;
  t_of := 1; horizon := 1 |}.

Definition sample_coefficients (eps : float32) := {|
  Op.unscale := single 1 0; Op.decay := single 0 0;
  Op.step := single (-1) (-7); Op.keep := single 1 0;
  Op.beta1 := single 7 (-3); Op.rest1 := single 1 (-3);
  Op.beta2 := single 1023 (-10); Op.rest2 := single 1 (-10);
  Op.root_scale := single 32 0; Op.eps_inside := single 0 0; Op.eps_outside := eps;
  Op.gamma := single 1 0; Op.momentum := single 0 0; Op.feed := single 1 0;
  Op.low := single 0 0; Op.high := single 0 0 |}.

Definition sample_element :=
  Element (single 1 0) (single 0 0) (single 0 0) (single 0 0) (single 0 0) (single 0 0).
