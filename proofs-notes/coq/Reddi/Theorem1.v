(** Theorem 1 of Reddi, Kale and Kumar, for the traced reference: on the gradients (C, -1, -1),
    repeated, Adam and RMSProp end every period at the worst point, and their regret is linear. *)
Require Import Reals Lra Lia.
From Truestep Require Import Base.Step Base.Formulas Base.Method Base.Valid Tie.Reference.
From Truestep Require Import Reddi.Period Reddi.Sequence.
Open Scope R_scope.

(** On the box, under eta/sqrt t. *)
Definition reddi_method (a : algorithm) :=
  {| algorithm_of := a; boxed := true; lr_schedule := InverseSqrt; beta1_schedule := Constant |}.

Definition reddi_settings (C eta : R) (t : nat) := {|
  lr := eta; beta1 := 0; beta2 := reddi_beta2 C; eps := 0; low := -1; high := 1; t_of := t;
  (* These methods read none of the rest. *)
  gamma := 1; weight_decay := 0; momentum := 0; dampening := 0; lr_decay := 0; grad_scale := 1;
  horizon := 1 |}.

(** The element after t steps, from x_1 = 1 and a state of zeros. *)
Fixpoint reddi_run (a : algorithm) (C eta : R) (t : nat) : element R :=
  match t with
  | O => Element 1 0 0 0 0 0
  | S earlier =>
      let g := reddi_gradient C t in
      reference (reddi_method a) (reddi_settings C eta t) (reddi_run a C eta earlier) g (g ^ 2)
  end.

(** x_t, the point at which step t is taken. *)
Definition reddi_x a C eta (t : nat) := x_of (reddi_run a C eta (pred t)).

Definition adam_or_rmsprop (a : algorithm) := a = Adam \/ a = AdamEpsInside \/ a = RMSProp.

Definition reddi_theorem_1_statement := forall a C eta k,
  adam_or_rmsprop a -> 2 < C -> 0 <= eta ->
  reddi_x a C eta (3 * k + 1) = 1 /\
  (2 * C - 4) * INR k <= regret_against (-1) (reddi_gradient C) (reddi_x a C eta) (3 * k).

Section Run.
  Variables (a : algorithm) (C eta : R).
  Hypotheses (which : adam_or_rmsprop a) (large : 2 < C) (eta_sign : 0 <= eta).

  Lemma reddi_settings_valid n : valid (reddi_settings C eta (S n)).
  Proof. pose proof (reddi_beta2_range C large). split; cbn; lra || lia. Qed.

  (** At beta1 = 0 and eps = 0 the three methods take one step, and it never divides by zero. *)
  Lemma reddi_step n e g :
    valid_state e -> 0 < g ^ 2 ->
    let after := reference (reddi_method a) (reddi_settings C eta (S n)) e g (g ^ 2) in
    valid_state after /\
    v_of after = average (reddi_beta2 C) (v_of e) (g ^ 2) /\
    x_of after = clip (-1) 1 (x_of e - eta / sqrt (INR (S n)) * g / sqrt (v_of after)).
  Proof.
    intros state nonzero. pose proof state as [v_sign vmax_sign].
    pose proof (reddi_beta2_range C large) as beta2_range.
    assert (positive : 0 < average (reddi_beta2 C) (v_of e) (g ^ 2))
      by (apply average_positive; lra).
    assert (no_momentum : average 0 (m_of e) g = g) by (unfold average; ring).
    rewrite reference_is_documented; auto using reddi_settings_valid, pow2_ge_0.
    - unfold valid_state. destruct which as [-> | [-> | ->]]; cbn -[INR pow];
        rewrite ?no_momentum, Rplus_0_r; auto using Rlt_le.
    - left. destruct which as [-> | [-> | ->]]; cbn -[pow];
        rewrite Rplus_0_r; now apply Rgt_not_eq, sqrt_lt_R0.
  Qed.

  Lemma reddi_run_valid n : valid_state (reddi_run a C eta n).
  Proof.
    induction n; [split; apply Rle_refl |].
    apply reddi_step; auto using reddi_gradient_squared_positive.
  Qed.
End Run.

Theorem reddi_theorem_1 : reddi_theorem_1_statement.
Proof.
  intros a C eta k which large eta_sign.
  pose (v t := v_of (reddi_run a C eta t)).
  pose proof (fun n => reddi_step a C eta which large eta_sign n _ _
    (reddi_run_valid a C eta which large eta_sign n)
    (reddi_gradient_squared_positive C (S n) large)) as step.
  rewrite Nat.add_comm.
  split; [apply (periods_end_at_1 C eta _ v) | apply (regret_is_linear C eta _ v)];
    solve [assumption | reflexivity | apply Rle_refl | intro n; apply (step n)].
Qed.

Example reddi_theorem_1_example :
  reddi_x Adam 4 (1 / 2) 301 = 1 /\
  400 <= regret_against (-1) (reddi_gradient 4) (reddi_x Adam 4 (1 / 2)) 300.
Proof.
  replace 400 with ((2 * 4 - 4) * INR 100) by (rewrite INR_IZR_INZ; simpl; lra).
  apply (reddi_theorem_1 Adam 4 (1 / 2) 100%nat); [now left | lra | lra].
Qed.
