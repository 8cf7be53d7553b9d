(** A run of the traced reference's Adamix on a problem. At beta1 = beta2 = 0 it follows the
    recurrence x' = x - eta g/(|g| + eps)^gamma ([memoryless_step]). *)
Require Import Reals Lra Lia List.
From Truestep Require Import Base.Step Base.Power Base.Formulas Base.Method Base.Valid.
From Truestep Require Import Tie.Reference Adamix.Problem Adamix.Damping.
Import ListNotations.
Open Scope R_scope.

(** No constraint, and a constant step size. *)
Definition adamix_method := {|
  algorithm_of := Adamix; boxed := false; lr_schedule := Constant; beta1_schedule := Constant |}.

Definition adamix_settings (power_gamma b1 b2 epsilon eta : R) (t : nat) := {|
  lr := eta; beta1 := b1; beta2 := b2; eps := epsilon; gamma := power_gamma; t_of := t;
  (* The method reads none of the rest. *)
  weight_decay := 0; momentum := 0; dampening := 0; lr_decay := 0; low := 0; high := 0;
  grad_scale := 1; horizon := 1 |}.

(** The element after one step for each draw of the noise, the latest first. [s t] are the settings
    of step t, and the state starts at zero. *)
Fixpoint adamix_run (P : problem) (s : nat -> settings R) (x1 : R) (draws : list R) : element R :=
  match draws with
  | [] => Element x1 0 0 0 0 0
  | xi :: past =>
      let e := adamix_run P s x1 past in
      let g := loss' P (x_of e) xi in
      reference adamix_method (s (length draws)) e g (g ^ 2)
  end.

Section Memoryless.
  Variables gamma eps eta : R.
  Hypotheses (gamma_range : 0 <= gamma <= 1) (eps_sign : 0 <= eps) (eta_sign : 0 <= eta).
  Let s := adamix_settings gamma 0 0 eps eta.

  (** The divisor is 0 only where g is. *)
  Lemma memoryless_reference n e g :
    valid_state e ->
    let after := reference adamix_method (s (S n)) e g (g ^ 2) in
    valid_state after /\ x_of after = x_of e - eta * damped gamma eps g.
  Proof.
    intro state.
    assert (forgets : forall old new, average 0 old new = new) by (intros; unfold average; ring).
    assert (root : sqrt (g ^ 2) = Rabs g) by now rewrite <- Rsqr_pow2, sqrt_Rsqr_abs.
    rewrite reference_is_documented; auto using pow2_ge_0.
    - unfold valid_state, damped, Rdiv in *. cbn -[pow]. rewrite !forgets, root.
      repeat split; [apply pow2_ge_0 | apply state | lra].
    - split; cbn; lra || lia.
    - unfold defined. cbn -[pow]. rewrite !forgets, root.
      destruct (Req_dec g 0) as [zero | nonzero]; [now right | left].
      apply Rgt_not_eq, power_positive. apply Rabs_pos_lt in nonzero. lra.
  Qed.

  Lemma memoryless_run_valid P x1 draws : valid_state (adamix_run P s x1 draws).
  Proof. induction draws; [split; apply Rle_refl | now apply memoryless_reference]. Qed.

  Lemma memoryless_step P x1 xi past :
    let x := x_of (adamix_run P s x1 past) in
    x_of (adamix_run P s x1 (xi :: past)) = x - eta * damped gamma eps (loss' P x xi).
  Proof. apply memoryless_reference, memoryless_run_valid. Qed.
End Memoryless.
