(** The error of one step, for every body and every output: the IEEE result is within the radius
    that the same body computes on balls. *)
Require Import Reals QArith Qreals List Lra Lia.
From Flocq Require Import Core BinarySingleNaN.
From Truestep Require Import Base.Step Base.Slot Base.Ieee Base.RealOps Base.Rule Base.Lists.
From Truestep Require Import Base.Format Rounding.Related Rounding.Parametric Rounding.Finite.
From Truestep Require Import Rounding.GeneralPower Rounding.Agreement Rounding.Ball.
From Truestep Require Import Rounding.Containment Rounding.Tracking Rounding.Rationals.
From Truestep Require Import Rounding.Estimate Rounding.Sample.
Open Scope R_scope.

Definition in_ball {prec emax} (a : binary_float prec emax) := near (B2R a).

(** The floats k, e and g lie in the balls K, E and G, whose centres are the exact inputs. *)
Theorem body_rounding_bound prec emax `{Prec_gt_0 prec} `{Prec_lt_emax prec emax}
    pow rho b k K e E g G out :
  In b Bodies.all -> accurate pow rho ->
  coefficients_related in_ball k K -> elements_related in_ball e E -> in_ball g G ->
  let computed := get out (b _ (ieee prec emax pow) k e g) in
  let exact := get out (b R (reals (tiny emax))
                           (Op.map_coefficients centre K) (map_element centre E) (centre G)) in
  let error := get out (b ball (balls prec emax rho) K E G) in
  stays_finite pow b k e g out -> safe error -> Rabs (B2R computed - exact) <= radius error.
Proof.
  intros listed accuracy coefficients elements gradients computed exact error finite.
  replace exact with (centre error).
  - unfold computed. rewrite <- watched_body by assumption.
    refine (bodies_related _ _ _ b _ _ _ _ _ _ listed (all_balls_track _ _ accuracy)
              _ _ _ out finite).
    + by_fields ltac:(intros _; refine (_ : in_ball _ _); cbn; apply coefficients).
    + intros field _. specialize (elements field). now destruct field.
    + now intros _.
  - refine (bodies_related _ _ _ b _ _ _ _ _ _ listed (all_centres_are_exact _ _ rho) _ _ _ out);
      by_fields ltac:(reflexivity).
Qed.

(** The same from the settings: the recipe runs in binary64, and its results are cast to binary32.
    The exact result is that of the exact coefficients. No recipe calls [pow64]. *)
Theorem kernel_rounding_bound pow64 pow rho r s S e E g G out :
  In r Rules.all -> accurate pow rho ->
  settings_related in_ball s S -> elements_related in_ball e E -> in_ball g G ->
  let computed := get out (kernel r (ieee 53 1024 pow64) narrow (ieee 24 128 pow) s e g) in
  let exact := get out (body r R (reals (tiny 128))
    (recipe r R (reals (tiny 128)) (map_settings centre S)) (map_element centre E) (centre G)) in
  let error := get out (kernel r (balls 53 1024 0) (widened 24 128) (balls 24 128 rho) S E G) in
  let watched := get out (kernel r (watching pow64) watched_narrow (watching pow)
                             (map_settings watch s) (map_element watch e) (watch g)) in
  all_finite watched = true -> safe error -> Rabs (B2R computed - exact) <= radius error.
Proof.
  intros listed accuracy settings elements gradients computed exact error watched finite.
  replace exact with (centre error); [replace computed with (number watched) |].
  - refine (kernels_related _ _ r _ _ _ _ _ _ _ _ _ _ _ _ listed (balls_track _ _)
              (all_balls_track _ _ accuracy) narrow_tracks _ _ _ out finite).
    + repeat apply conj; try (intros _; refine (_ : in_ball _ _)); cbn; apply settings.
    + intros field _. specialize (elements field). now destruct field.
    + now intros _.
  - refine (kernels_related _ _ r _ _ _ _ _ _ _ _ _ _ _ _ listed
              (proj1 (watching_changes_nothing _)) (watching_changes_nothing _) _ _ _ _ out);
      [now intros ? ? <- | ..]; by_fields ltac:(reflexivity).
  - refine (bodies_related _ _ _ _ _ _ _ _ _ _ (body_is_listed r listed)
              (all_centres_are_exact _ _ rho) _ _ _ out); [| by_fields ltac:(reflexivity) ..].
    apply (recipes_related _ _ _ (centres_are_exact 53 1024 0 _) r _ S listed).
    by_fields ltac:(reflexivity).
Qed.

Definition as_ball {prec emax} (a : binary_float prec emax) := point (B2R a).
Definition as_estimate {prec emax} (a : binary_float prec emax) := exactly (rational a).

Lemma float_estimates {prec emax} (a : binary_float prec emax) :
  estimates (as_estimate a) (as_ball a).
Proof. apply estimates_point, Q2R_rational. Qed.

Definition within_units (n : Z) a := checked a && Qle_bool (bound a) (inject_Z n * two_to (-24)).

Lemma by_calculator n a b distance : estimates a b -> within_units n a = true ->
  (safe b -> distance <= radius b) -> distance <= IZR n * roundoff 24.
Proof.
  intros known [(safety & _ & radii)%known small%Qle_bool_true]%andb_prop bounded.
  rewrite Q2R_mult, Q2R_integer, Q2R_two_to in small. specialize (bounded safety).
  unfold roundoff. cbn [Z.opp]. lra.
Qed.

(** x is within 3u of the exact step: on g = 3, and with eps = 0 on g = 0. *)
Example body_rounding_bound_example k g :
  k = sample_coefficients (single 1 (-27)) /\ g = single 3 0 \/
  k = sample_coefficients (single 0 0) /\ g = single 0 0 ->
  Rabs (B2R (x_of (Bodies.adam _ (ieee 24 128 ideal_power) k sample_element g)) -
        x_of (Bodies.adam R (reals (tiny 128))
                (Op.map_coefficients B2R k) (map_element B2R sample_element) (B2R g)))
  <= 3 * roundoff 24.
Proof.
  intro which. assert (listed : In Bodies.adam Bodies.all) by member.
  set (K := Op.map_coefficients as_ball k). set (E := map_element as_ball sample_element).
  eapply by_calculator.
  - refine (bodies_related _ _ _ _ (Op.map_coefficients as_estimate k) K
              (map_element as_estimate sample_element) E _ _ listed
              (calculator_estimates 24 128 (roundoff 24) _) _ _ (float_estimates g) X);
      [easy | by_fields ltac:(apply float_estimates) ..].
  - destruct which as [[-> ->] | [-> ->]]; now vm_compute.
  - apply (body_rounding_bound 24 128 ideal_power _ _ k K sample_element E g (as_ball g) X listed
             ideal_power_accurate); [by_fields ltac:(apply near_point) .. |].
    generalize (@ideal_power 24 128 _ _). intro pow.
    destruct which as [[-> ->] | [-> ->]]; now vm_compute.
Qed.

(** torch.adam, from its settings: x is within 4u. *)
Example kernel_rounding_bound_example :
  let r := Rules.torch_adam in
  let g := single 3 0 in
  Rabs (B2R (x_of (kernel r (ieee 53 1024 ideal_power) narrow (ieee 24 128 ideal_power)
                     sample_settings sample_element g)) -
        x_of (body r R (reals (tiny 128))
                (recipe r R (reals (tiny 128)) (map_settings B2R sample_settings))
                (map_element B2R sample_element) (B2R g)))
  <= 4 * roundoff 24.
Proof.
  intros r g. assert (listed : In Rules.torch_adam Rules.all) by member.
  set (S := map_settings as_ball sample_settings). set (E := map_element as_ball sample_element).
  eapply by_calculator.
  - refine (kernels_related _ _ r _ _ (widen 24) (widened 24 128) _ _
              (map_settings as_estimate sample_settings) S (map_element as_estimate sample_element)
              E _ _ listed (proj1 (calculator_estimates 53 1024 0 _))
              (calculator_estimates 24 128 (roundoff 24) _) _ _ _ (float_estimates g) X);
      [easy | easy | now intros; apply estimates_widened
      | by_fields ltac:(apply float_estimates) ..].
  - now vm_compute.
  - apply (kernel_rounding_bound ideal_power ideal_power _ r sample_settings S sample_element E g
             (as_ball g) X listed ideal_power_accurate); [by_fields ltac:(apply near_point) .. |].
    generalize (@ideal_power 24 128 _ _) (@ideal_power 53 1024 _ _). intros. now vm_compute.
Qed.
