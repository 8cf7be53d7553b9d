(** The settings that the C++ accepts, and the states that a run can reach. *)
Require Import Reals.
From Truestep Require Import Base.Step.
Open Scope R_scope.

Record valid (s : settings R) : Prop := {
  valid_lr : 0 <= lr s;
  valid_beta1 : 0 <= beta1 s < 1;
  valid_beta2 : 0 <= beta2 s < 1;
  valid_eps : 0 <= eps s;
  valid_gamma : 0 <= gamma s <= 1;
  valid_lr_decay : 0 <= lr_decay s;
  valid_box : low s <= high s;
  valid_grad_scale : 0 < grad_scale s;
  valid_t : (1 <= t_of s)%nat;
  valid_horizon : (1 <= horizon s)%nat }.

Definition valid_state (e : element R) := 0 <= v_of e /\ 0 <= vmax_of e.
