(** Over the reals, each rule's kernel computes its template, in every output. Tie/Agreement.v
    has the statement in full. *)
Require Import Reals List Lra.
From Truestep Require Import Base.Step Base.Valid Base.Method Base.Rule Base.Lists.
From Truestep Require Import Tie.Agreement Tie.Reference Tie.PaperDomain.
From Truestep Require Base.Prim Traced.Rules.
Open Scope R_scope.

Theorem kernels_compute_the_template : forall r, In r Rules.all -> computes_its_template r.
Proof.
  apply Forall_forall. each_item.
  all: match goal with |- computes_its_template ?r =>
    solve [agreement] || fail 1 "the kernel of" r "does not compute its template" end.
Qed.

(** Adam's first step on g = 2, which the kernel is given as 16. *)
Example kernels_compute_the_template_example :
  let e := Element 0 0 0 0 0 0 in
  kernel Rules.paper_adam (1 / 1024) sample_settings e 2 4 =
  Prim.after (template Rules.paper_adam Exact.exact sample_settings e 2 4).
Proof.
  refine (kernels_compute_the_template Rules.paper_adam _ _ _ _ 2 4 _ _ _ _).
  - member.
  - lra.
  - exact sample_settings_are_valid.
  - exact I.
  - exact sample_step_is_in_domain.
Qed.
