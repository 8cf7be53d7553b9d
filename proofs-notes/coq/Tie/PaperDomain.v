(** The side conditions of a [paper.] kernel, in the documents' terms. *)
Require Import Reals Lra.
From Truestep Require Import Base.Step Base.Formulas Base.Method Base.Valid.
From Truestep Require Import Tie.Plain Tie.Idioms Tie.Agreement Tie.Reference.
Open Scope R_scope.

(** H is at least the smallest normal number, or else H and m are both zero. *)
Definition kernel_can_divide tiny (d : method) s e g norm2 :=
  let after := documented d s e g norm2 in
  divisible tiny (direction (algorithm_of d) after g) (metric (algorithm_of d) s after).

Lemma dividing_kernel_is_defined tiny d s e g norm2 :
  0 < tiny -> kernel_can_divide tiny d s e g norm2 -> defined d s e g norm2.
Proof. intros positive [large | [_ zero]]; [left; lra | now right]. Qed.

Lemma unscheduled_step_is_in_domain tiny a box (eps_is_zero : bool) s e g norm2 :
  let d := Method a box Constant Constant in
  0 <= beta2 s < 1 -> 0 <= eps s -> (eps_is_zero = true -> eps s = 0) ->
  valid_state e -> 0 <= norm2 -> kernel_can_divide tiny d s e g norm2 ->
  in_domain tiny (paper_step d eps_is_zero s e g norm2).
Proof.
  intros d beta_range eps_sign eps_case [v_sign vmax_sign] norm2_sign. subst d.
  unfold paper_step. rewrite in_plain_terms.
  assert (sum_sign : 0 <= v_of e + g * g) by nra.
  assert (average_sign : 0 <= beta2 s * v_of e + (1 - beta2 s) * (g * g)) by nra.
  pose proof (Rmax_l (vmax_of e) (beta2 s * v_of e + (1 - beta2 s) * (g * g))) as maximum_sign.
  destruct s, e. simpl in * |-.
  destruct eps_is_zero; [rewrite eps_case by reflexivity |]; clear eps_case.
  all: destruct a, box; expose_paper_step; intro can_divide; (split; [lra | trivial; lra]).
Qed.

Lemma paper_step_is_in_domain tiny d (eps_is_zero : bool) s e g norm2 :
  valid s -> (eps_is_zero = true -> eps s = 0) -> valid_state e -> 0 <= norm2 ->
  kernel_can_divide tiny d s e g norm2 -> in_domain tiny (paper_step d eps_is_zero s e g norm2).
Proof.
  intros [] **. rewrite schedules_come_first.
  now apply (unscheduled_step_is_in_domain tiny (algorithm_of d) (boxed d) _ (at_step d s)).
Qed.

(** Adam's first step on g = 2 has H = 2. *)
Lemma sample_step_can_divide :
  kernel_can_divide (1 / 1024) (Method Adam false Constant Constant) sample_settings
    (Element 0 0 0 0 0 0) 2 4.
Proof. left. cbn -[pow]. pose proof (sqrt_pos (average (3 / 4) 0 (2 ^ 2))). lra. Qed.

Lemma sample_step_is_in_domain :
  in_domain (1 / 1024)
    (paper_step (Method Adam false Constant Constant) false sample_settings
      (Element 0 0 0 0 0 0) 2 4).
Proof.
  apply paper_step_is_in_domain; auto using sample_settings_are_valid, sample_step_can_divide;
    [discriminate | split; simpl; lra | lra].
Qed.
