(** Flocq's binary32 rounding to nearest is one of the roundings of Rounding.v, and the oracle's
    way of rounding a double to float32 computes it. *)
Require Import Reals Lra Lia.
From Flocq Require Import Core.
From Truestep Require Import Base.Format Envelope.Intervals Envelope.Rounding.
Open Scope R_scope.

Lemma tiny_is_a_power : tiny = bpow radix2 (-126).
Proof. simpl. lra. Qed.

Lemma nearest_keeps_side held x : is_float32 held -> keeps_sign (x - held) (round32 x - held).
Proof.
  intro float. pose proof (round32_monotone x held). pose proof (round32_monotone held x).
  unfold round32 in *. rewrite (round_to_fixes _ _ held float) in *. unfold keeps_sign. lra.
Qed.

Lemma nearest_rounds x : rounds x (round32 x).
Proof.
  destruct (Rle_lt_dec tiny (Rabs x)) as [normal | small].
  { rewrite tiny_is_a_power in normal. left. now apply round32_normal. }
  right. split; [easy | split].
  - apply abs_round_le_generic; auto with typeclass_instances; [| lra].
    rewrite tiny_is_a_power. now apply generic_format_bpow.
  - pose proof (nearest_keeps_side 0 x (generic_format_0 _ _)). now rewrite !Rminus_0_r in H.
Qed.

Lemma nearest_rounds_up_to held x : is_float32 held -> rounds_up_to held x (round32 x).
Proof. split; auto using nearest_rounds, nearest_keeps_side. Qed.

Lemma flushed_nearest_rounds x y : may_flush (round32 x) y -> rounds x y.
Proof.
  intros [-> | [small ->]]; [apply nearest_rounds |]. right.
  assert (Rabs x < tiny); [| unfold underflows, keeps_sign; rewrite Rabs_R0; lra].
  apply Rnot_le_lt. intro normal. apply (Rlt_not_le _ _ small).
  apply abs_round_ge_generic; auto with typeclass_instances.
  rewrite tiny_is_a_power. now apply generic_format_bpow.
Qed.

Lemma even_shift x n : Z.even n = true -> ZnearestE (x + IZR n) = (ZnearestE x + n)%Z.
Proof.
  intro even. assert (floor : Zfloor (x + IZR n) = (Zfloor x + n)%Z).
  { apply Zfloor_imp. rewrite !plus_IZR. pose proof (Zfloor_lb x). pose proof (Zfloor_ub x). lra. }
  assert (ceil : Zceil (x + IZR n) = (Zceil x + n)%Z).
  { apply Zceil_imp. rewrite minus_IZR, !plus_IZR.
    pose proof (Zceil_lb x). pose proof (Zceil_ub x). lra. }
  unfold Znearest. rewrite floor, ceil, plus_IZR, Z.even_add, even.
  replace (x + IZR n - (IZR (Zfloor x) + IZR n)) with (x - IZR (Zfloor x)) by ring.
  now destruct (Rcompare _ _), (Z.even (Zfloor x)).
Qed.

(** Doubles near 3 2^(e + 28) are 2^(e - 23) apart, as float32 numbers are near 2^e. *)
Lemma shift_rounds a e :
  (-126 <= e)%Z -> Rabs a < 2 * bpow radix2 e ->
  there_and_back a (bpow radix2 e * 805306368) = round radix2 (fun _ => e - 23)%Z ZnearestE a.
Proof.
  intros normal small%Rabs_lt_inv. pose proof (bpow_gt_0 radix2 e) as positive.
  unfold there_and_back, round, scaled_mantissa, cexp, F2R. simpl Fnum. simpl Fexp.
  rewrite (mag_unique_pos radix2 _ (e + 30)).
  2: { replace (e + 30 - 1)%Z with (e + 29)%Z by lia. rewrite !bpow_plus. simpl. lra. }
  replace (FLT_exp (-1074) 53 (e + 30)) with (e - 23)%Z by (unfold FLT_exp; lia).
  assert (spacing : bpow radix2 (e - 23) = bpow radix2 e / 8388608).
  { exact (bpow_plus radix2 e (-23)). }
  rewrite Rmult_plus_distr_r.
  replace (bpow radix2 e * 805306368 * _) with 6755399441055744.
  - rewrite even_shift, plus_IZR, spacing by easy. lra.
  - rewrite bpow_opp, spacing. field. lra.
Qed.

(** The C++ [round]. *)
Lemma there_and_back_is_nearest a :
  there_and_back a (Rmax tiny (binade a) * 805306368) = round32 a.
Proof.
  rewrite tiny_is_a_power. unfold binade, if_equal. destruct (Req_EM_T a 0) as [-> | nonzero].
  - pose proof (bpow_gt_0 radix2 (-126)). unfold round32, round_to.
    rewrite Rmax_left, shift_rounds, !round_0 by (rewrite ?Rabs_R0; lra || lia || exact _). easy.
  - set (e := Z.max (-126) (mag radix2 a - 1)).
    replace (Rmax _ _) with (bpow radix2 e).
    + rewrite shift_rounds; [| lia |].
      * unfold round32, round_to, round, scaled_mantissa, cexp.
        now replace (FLT_exp _ 24 (mag radix2 a)) with (e - 23)%Z by (unfold FLT_exp; lia).
      * apply Rlt_le_trans with (1 := bpow_mag_gt radix2 a).
        rewrite <- (bpow_plus_1 radix2). apply bpow_le. lia.
    + unfold e. apply Z.max_case_strong; intros ?%(bpow_le radix2); by_cases.
Qed.
