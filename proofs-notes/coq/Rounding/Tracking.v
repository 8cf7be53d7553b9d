(** Each IEEE operation stays within the ball that the same operation computes. *)
Require Import Reals Lra Bool.
From Flocq Require Import Core BinarySingleNaN.
From Truestep Require Import Base.Ieee Base.Power Base.RealOps Base.Format Rounding.Related.
From Truestep Require Import Rounding.Finite Rounding.Ball Rounding.Containment.
From Truestep Require Import Rounding.GeneralPower.
Open Scope R_scope.

Section Format.
  Context {prec emax : Z} {digits : Prec_gt_0 prec} {range : Prec_lt_emax prec emax}.

  Definition tracks (a : watched prec emax) (b : ball) :=
    all_finite a = true -> near (B2R (number a)) b.

  Lemma agrees_with_itself (a : watched prec emax) : agrees a (B2R (number a)).
  Proof. easy. Qed.

  (** Replaces the IEEE result by the rounded real one, and splits the finiteness of its sources. *)
  Ltac as_rounded on pow :=
    unfold preserved3, preserved2, preserved1, tracks; intros;
    lazymatch goal with finite : all_finite _ = true |- _ =>
      erewrite (on _ _ _ _ _ (watching_agrees pow power))
        by (exact finite || apply agrees_with_itself);
      apply andb_prop, proj1 in finite; cbn [Op.neg Op.add Op.sub Op.mul Op.div Op.fma Op.sqrt
        watching sources_finite] in finite;
      rewrite ?andb_true_iff in finite; try decompose [and] finite
    end.

  Lemma balls_track pow rho : preserves tracks (watching pow) (balls prec emax rho).
  Proof.
    split.
    - as_rounded @on_integer pow. apply near_point.
    - as_rounded @on_neg pow. apply near_opposite; auto.
    - as_rounded @on_add pow. apply near_widened, near_sum; auto.
    - as_rounded @on_sub pow. apply near_widened, near_sum, near_opposite; auto.
    - as_rounded @on_mul pow. apply near_widened, near_product; auto.
    - as_rounded @on_div pow. apply near_widened, near_ratio; auto.
    - as_rounded @on_fma pow. apply near_widened, near_sum; auto using near_product.
    - as_rounded @on_sqrt pow. apply near_widened, near_root; auto.
    - intros a A a_near b B b_near yes Yes yes_near no No no_near.
      intros [[[a_finite b_finite]%andb_prop taken_finite]%andb_prop _]%andb_prop. cbn.
      rewrite Bltb_correct in * by now apply all_finite_number.
      apply (near_selection _ _ _ _ _ _ _ (a_near a_finite) (b_near b_finite)); intro order.
      + rewrite Rlt_bool_true in *; auto.
      + rewrite Rlt_bool_false in *; auto.
  Qed.

  Lemma all_balls_track pow rho :
    accurate pow rho -> preserves_all tracks (watching pow) (balls prec emax rho).
  Proof.
    intros [rho_sign within]. split; [apply balls_track | split].
    - intro finite. rewrite (smallest_normal_agrees pow finite). apply near_point.
    - intros h H base gamma G exponent [[h_finite gamma_finite]%andb_prop finite]%andb_prop.
      eapply near_raised; auto using all_finite_number. apply bpow_gt_0.
      apply within; auto using all_finite_number.
  Qed.
End Format.

Lemma narrow_tracks a b : tracks a b -> tracks (watched_narrow a) (widened 24 128 b).
Proof.
  intros close [source finite]%andb_prop. cbn [number watched_narrow] in *.
  rewrite narrow_is_rounded by assumption. now apply near_widened, close.
Qed.
