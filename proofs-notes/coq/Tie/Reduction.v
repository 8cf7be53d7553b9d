(** AdaGrad-Scalar's reduce phase adds the reference's term of |g|^2, which is g^2. *)
Require Import Reals List Lra.
From Truestep Require Import Base.Step Base.RealOps Base.Valid Base.Rule Base.Lists.
From Truestep Require Import Traced.Exact Tie.Reference.
From Truestep Require Traced.Bodies Traced.Rules.
Open Scope R_scope.

Definition adds_its_norm_term (r : rule) :=
  match reduction r with
  | None => True
  | Some norm_term =>
      forall tiny s e sum g, valid s ->
      Bodies.add_square (reals tiny) (recipe r R (reals tiny) s) sum (grad_scale s * g) =
        sum + norm_term exact s e g /\
      norm_term exact s e g = g ^ 2
  end.

Theorem reduce_phase_adds_squares : forall r, In r Rules.all -> adds_its_norm_term r.
Proof.
  apply Forall_forall. each_item; try exact I.
  all: intros tiny s e sum g []; cbv -[Rplus Rmult Rdiv IZR grad_scale]; split; field; lra.
Qed.

Example reduce_phase_adds_squares_example :
  Bodies.add_square (reals 1) (recipe Rules.paper_adagrad_scalar R (reals 1) sample_settings)
    5 (8 * 3) = 5 + 3 ^ 2.
Proof.
  assert (listed : In Rules.paper_adagrad_scalar Rules.all) by member.
  destruct (reduce_phase_adds_squares _ listed 1 _ (Element 0 0 0 0 0 0) 5 3
    sample_settings_are_valid) as [adds square].
  rewrite <- square. exact adds.
Qed.
