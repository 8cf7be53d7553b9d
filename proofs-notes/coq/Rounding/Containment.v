(** Each operation on balls contains the results of that operation on their members. *)
Require Import Reals Lra.
From Flocq Require Import Core.
From Truestep Require Import Base.Power Base.RealOps Base.Format Rounding.Ball.
Open Scope R_scope.

Lemma near_point x : near x (point x).
Proof. intros _. cbn. rewrite Rminus_diag_eq, Rabs_R0; lra. Qed.

Lemma distance_through y x z : Rabs (x - z) <= Rabs (x - y) + Rabs (y - z).
Proof. replace (x - z) with ((x - y) + (y - z)) by ring. apply Rabs_triang. Qed.

Lemma magnitude_near x c r : Rabs (x - c) <= r -> Rabs c - r <= Rabs x <= Rabs c + r.
Proof. pose proof (Rabs_le_inv _ _ (Rabs_triang_inv2 x c)). lra. Qed.

Lemma near_widened prec emax {digits : Prec_gt_0 prec} x a :
  near x a -> near (round_to prec emax x) (widened prec emax a).
Proof.
  intros close ok. specialize (close ok). cbn.
  pose proof (round_to_slip prec emax x _ (proj2 (magnitude_near _ _ _ close))).
  pose proof (distance_through x (round_to prec emax x) (centre a)). lra.
Qed.

Lemma near_opposite x a : near x a -> near (- x) (opposite a).
Proof. intros close ok. apply close, Rabs_le_inv in ok. apply Rabs_le. cbn. lra. Qed.

Lemma near_sum x y a b : near x a -> near y b -> near (x + y) (sum a b).
Proof.
  intros x_close y_close [dx%x_close%Rabs_le_inv dy%y_close%Rabs_le_inv]. apply Rabs_le. cbn. lra.
Qed.

Lemma near_product x y a b : near x a -> near y b -> near (x * y) (product a b).
Proof.
  intros x_close y_close [dx%x_close dy%y_close]. cbn.
  replace (x * y - _) with (centre a * (y - centre b) + (x - centre a) * y) by ring.
  eapply Rle_trans; [apply Rabs_triang |]. rewrite !Rabs_mult.
  apply Rplus_le_compat; apply Rmult_le_compat; auto using Rabs_pos, Rle_refl.
  now apply magnitude_near.
Qed.

Lemma near_ratio x y a b : near x a -> near y b -> near (x / y) (ratio a b).
Proof.
  intros x_close y_close (dx%x_close & dy%y_close & apart). cbn.
  pose proof (magnitude_near _ _ _ dy). pose proof (Rabs_pos (y - centre b)).
  set (q := centre a / centre b).
  replace (x / y - q) with ((x - centre a + q * - (y - centre b)) * / y)
    by (unfold q; field; split; intro zero; rewrite zero, Rabs_R0 in *; lra).
  rewrite Rabs_mult. apply Rmult_le_compat; try apply Rabs_pos.
  - eapply Rle_trans; [apply Rabs_triang |]. rewrite Rabs_mult, Rabs_Ropp.
    pose proof (Rabs_pos q). nra.
  - rewrite Rabs_inv. apply Rinv_le_contravar; lra.
Qed.

Lemma near_root x a : near x a -> near (sqrt x) (root a).
Proof.
  intros close [dx%close%Rabs_le_inv _]. cbn.
  assert (sqrt (centre a - radius a) <= sqrt x <= sqrt (centre a + radius a))
    by (split; apply sqrt_le_1_alt; lra).
  apply Rabs_le. unfold Rmax. destruct (Rle_dec _ _); lra.
Qed.

(** Of the branches, only the one that is taken has to be in its ball. *)
Lemma near_selection x y z a b yes no :
  near x a -> near y b -> (x < y -> near z yes) -> (y <= x -> near z no) ->
  near z (selection a b yes no).
Proof.
  intros x_close y_close if_yes if_no (dx%x_close%Rabs_le_inv & dy%y_close%Rabs_le_inv & ok).
  cbn in *. destruct (Rlt_dec (centre a + _) _); [| destruct (Rlt_dec _ (centre b + _))].
  - unfold if_less. destruct (Rlt_dec _ _); [apply if_yes |]; easy || lra.
  - set (c := if_less _ _ _ _). destruct ok as [yes_ok no_ok]. apply Rmax_Rle.
    pose proof (distance_through (centre yes) z c). pose proof (distance_through (centre no) z c).
    destruct (Rlt_or_le x y) as [less | not_less].
    + left. specialize (if_yes less yes_ok). lra.
    + right. specialize (if_no not_less no_ok). lra.
  - unfold if_less. destruct (Rlt_dec _ _); [| apply if_no]; easy || lra.
Qed.

(** A maximum is continuous: even when the comparison is open, its radius stays small. *)
Lemma radius_of_maximum a b : 0 <= radius a -> 0 <= radius b ->
  radius (selection b a a b) <= 2 * (radius a + radius b).
Proof.
  intros. cbn. unfold if_less. repeat destruct (Rlt_dec _ _); try lra;
    apply Rmax_lub; unfold Rabs; destruct (Rcase_abs _); lra.
Qed.

Lemma ln_near x c r : Rabs (x - c) <= r -> r < c -> Rabs (ln x - ln c) <= r / (c - r).
Proof.
  intros close%Rabs_le_inv apart.
  assert (one_way : forall a b,
    c - r <= a -> c - r <= b -> a - b <= r -> ln a - ln b <= r / (c - r)).
  { intros a b ? ? ?. eapply Rle_trans; [apply ln_difference; lra |].
    assert (0 < / b <= / (c - r)) by (split; [apply Rinv_0_lt_compat | apply Rinv_le]; lra).
    unfold Rdiv. nra. }
  apply Rabs_le. pose proof (one_way x c). pose proof (one_way c x). lra.
Qed.

Lemma exp_near t d : Rabs t <= d -> Rabs (exp t - 1) <= exp d - 1.
Proof.
  intros small%Rabs_le_inv. pose proof (exp_le t d). pose proof (exp_ineq1_le t).
  pose proof (exp_ineq1_le d). apply Rabs_le. lra.
Qed.

(** z is h^gamma to within [rho], if h and gamma are in the general power's domain. *)
Definition power_within (tiny rho h gamma z : R) :=
  0 < gamma < 1 -> h = 0 \/ tiny <= h <= / tiny -> Rabs (z - power h gamma) <= rho * power h gamma.

Lemma near_raised tiny rho x y z h gamma : 0 < tiny -> 0 <= rho ->
  near x h -> near y gamma -> power_within tiny rho x y z -> near z (raised tiny rho h gamma).
Proof.
  intros tiny_sign rho_sign x_close y_close accurate (dx%x_close & dy%y_close & inside & base).
  pose proof (Rabs_le_inv _ _ dx). pose proof (Rabs_le_inv _ _ dy).
  specialize (accurate ltac:(lra) ltac:(lra)). cbn. destruct base as [[zero exact] | normal].
  - replace x with 0 in accurate by lra. rewrite zero, power_of_zero in * by lra. lra.
  - set (t := y * (ln x - ln (centre h)) + (y - centre gamma) * ln (centre h)).
    set (d := _ / _ + _). set (p := power (centre h) _).
    assert (small : Rabs t <= d).
    { eapply Rle_trans; [apply Rabs_triang |]. rewrite !Rabs_mult, (Rabs_pos_eq y) by lra.
      pose proof (ln_near _ _ _ dx ltac:(lra)). pose proof (Rabs_pos (ln (centre h))).
      pose proof (Rabs_pos (ln x - ln (centre h))). apply Rplus_le_compat; nra. }
    replace (power x y) with (p * exp t) in accurate
      by (unfold p, t; rewrite !power_of_positive by lra; unfold Rpower;
          rewrite <- exp_plus; f_equal; ring).
    assert (0 < p) by (apply power_positive; lra).
    apply exp_near, Rabs_le_inv in small. apply Rabs_le_inv in accurate.
    assert (rho * (p * exp t) <= rho * (p * exp d)) by (apply Rmult_le_compat_l; nra).
    apply Rabs_le. nra.
Qed.
