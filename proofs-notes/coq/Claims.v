(** The claims of the registry that are proved, or refuted, in full; each with the theorems that
    together say all that it does. audit.py makes the manifest from this file. *)
From Truestep Require Import Descent.DescentLemma Descent.GradientDescent.
From Truestep Require Import AdaGrad.StepLemma AdaGrad.SumLemma AdaGrad.Theorems.
From Truestep Require Import Monotone.Exact Monotone.Rises.
From Truestep Require Import Reddi.Theorem1 Adamix.Problem Adamix.Counterexample Adamix.Theorem1.

Definition claim_descent_lemma := descent_lemma.
Definition claim_gd_descent := gd_descent.
Definition claim_step_monotone := conj step_size_never_rises step_size_rises.
Definition claim_step_lemma := step_lemma.
Definition claim_sum_lemma := sum_lemma.
Definition claim_adagrad_scalar := conj adagrad_scalar_regret adagrad_scalar_gap.
Definition claim_reddi_1 := reddi_theorem_1.
Definition claim_adamix_theorem_1 :=
  conj adamix_theorem_1_is_false (conj adamix_fails_for_every_gamma adamix_gradient_has_floor).
Definition claim_adamix_counterexample := conj adamix_counterexample adamix_step_from_beyond_1.
