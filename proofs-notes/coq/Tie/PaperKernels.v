(** Over the reals, the kernels of the [paper.] rules compute the documents' formulas. *)
Require Import Reals List Lra.
From Truestep Require Import Base.Step Base.Method Base.Valid Base.Rule Base.Lists.
From Truestep Require Import Tie.Agreement Tie.Reference Tie.PaperDomain Tie.Kernels.
From Truestep Require Traced.Rules Traced.Templates.
Open Scope R_scope.

Definition computes_the_documents (r : rule) (d : method) :=
  forall tiny s e g norm2, 0 < tiny -> valid s -> applies r s -> valid_state e -> 0 <= norm2 ->
  kernel_can_divide tiny d s e g norm2 ->
  kernel r tiny s e g norm2 = kept r e (documented d s e g norm2).

Lemma paper_rules_have_paper_templates :
  Forall (fun '(d, eps_is_zero, r) =>
      In r Rules.all /\ template r = Templates.paper d eps_is_zero /\
      forall s, applies r s -> eps_is_zero = true -> eps s = 0)
    Rules.paper.
Proof.
  each_item.
  all: split; [member | split; [exact eq_refl |]].
  all: intros s fixed; discriminate || (intros _; apply fixed).
Qed.

Theorem paper_kernels_compute_the_documents d eps_is_zero r :
  In (d, eps_is_zero, r) Rules.paper -> computes_the_documents r d.
Proof.
  intros listed tiny s e g norm2 positive settings_ok fixed state_ok norm2_sign can_divide.
  apply (proj1 (Forall_forall _ _) paper_rules_have_paper_templates) in listed.
  destruct listed as (is_rule & same_template & eps_case). specialize (eps_case s fixed).
  rewrite (kernels_compute_the_template r is_rule), same_template; trivial.
  - f_equal. apply paper_step_is_documented; eauto using valid_box, dividing_kernel_is_defined.
  - rewrite same_template. now apply paper_step_is_in_domain.
Qed.

Example paper_kernels_compute_the_documents_example :
  let e := Element 0 0 0 0 0 0 in
  kernel Rules.paper_adam (1 / 1024) sample_settings e 2 4 =
  documented (Method Adam false Constant Constant) sample_settings e 2 4.
Proof.
  apply (paper_kernels_compute_the_documents (Method Adam false Constant Constant) false);
    auto using sample_settings_are_valid, sample_step_can_divide;
    [member | repeat split; simpl; lra ..].
Qed.
