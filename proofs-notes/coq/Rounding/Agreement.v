(** A body in IEEE arithmetic computes what it does in the rounded reals, in each output that it
    reaches through finite values. *)
Require Import Reals List Bool.
From Flocq Require Import Core BinarySingleNaN.
From Truestep Require Import Base.Step Base.Slot Base.Ieee Base.RealOps Base.Lists Base.Format.
From Truestep Require Import Rounding.Related Rounding.Parametric Rounding.Finite.
From Truestep Require Import Rounding.GeneralPower Rounding.Sample.

Section Format.
  Context {prec emax : Z} {digits : Prec_gt_0 prec} {range : Prec_lt_emax prec emax}.
  Notation real := (@B2R prec emax).

  Definition same_as_rounded_reals pow real_pow (b : Op.body) k e g out :=
    let computed := get out (b _ (ieee prec emax pow) k e g) in
    is_finite computed = true /\
    real computed = get out (b R (rounded (round_to prec emax) real_pow (tiny emax))
                                (Op.map_coefficients real k) (map_element real e) (real g)).

  Lemma watched_body pow b k e g out : In b Bodies.all ->
    number (get out (b _ (watching pow) (Op.map_coefficients watch k) (map_element watch e)
                        (watch g))) = get out (b _ (ieee prec emax pow) k e g).
  Proof.
    intro listed. revert out.
    apply (bodies_related _ _ _ b _ _ _ _ _ _ listed (watching_changes_nothing pow));
      by_fields ltac:(reflexivity).
  Qed.

  Lemma all_operations_agree pow real_pow : reads_as pow real_pow ->
    preserves_all agrees (watching pow) (rounded (round_to prec emax) real_pow (tiny emax)).
  Proof.
    intro reads. split; [apply watching_agrees | split; [apply smallest_normal_agrees |]].
    intros h x base gamma y exponent [[h_finite gamma_finite]%andb_prop finite]%andb_prop.
    rewrite <- base, <- exponent by assumption. apply reads; auto using all_finite_number.
  Qed.

  Theorem ieee_is_rounded_reals pow real_pow b k e g out :
    In b Bodies.all -> reads_as pow real_pow -> stays_finite pow b k e g out ->
    same_as_rounded_reals pow real_pow b k e g out.
  Proof.
    intros listed reads finite. red. rewrite <- watched_body by assumption.
    split; [now apply all_finite_number |].
    refine (bodies_related _ _ _ b _ _ _ _ _ _ listed (all_operations_agree _ _ reads)
              _ _ _ out finite); by_fields ltac:(intro; reflexivity).
  Qed.
End Format.

(** At eps = 0: an ordinary step, and a coordinate that has seen only zeros. There the kernel
    computes 0/0, which is NaN, and selects 0. *)
Example ieee_is_rounded_reals_example g : g = single 3 0 \/ g = single 0 0 ->
  same_as_rounded_reals ideal_power (@ideal_real_power 24 128) Bodies.adam
    (sample_coefficients (single 0 0)) sample_element g X.
Proof.
  intro which. apply ieee_is_rounded_reals; [member | apply ideal_power_reads |].
  generalize (@ideal_power 24 128 _ _). intro pow. destruct which; subst g; now vm_compute.
Qed.

(** When v overflows, x is finite all the same. [stays_finite] is not deceived. *)
Lemma overflow_of_v_is_noticed pow :
  let k := sample_coefficients (single 0 0) in
  is_finite (x_of (Bodies.adam _ (ieee 24 128 pow) k sample_element (single 1 100))) = true /\
  ~ stays_finite pow Bodies.adam k sample_element (single 1 100) X.
Proof. split; now vm_compute. Qed.
