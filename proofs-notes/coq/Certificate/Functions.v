(** Enclosures of quotients, roots, whole powers and the oracle's roundings. A monotone function is
    enclosed at the two ends of its argument. *)
Require Import Reals Lra Lia Psatz.
From Flocq Require Import Core Bracket Round.
From Truestep Require Import Base.Power Envelope.Intervals Certificate.Enclosure.
Local Open Scope R_scope.

Definition at_ends (F : Z -> Z -> enclosure) X :=
  match X with Within lo hi e => hull (F lo e) (F hi e) | Unknown => Unknown end.

Lemma at_ends_encloses F f :
  (forall m e, encloses (F m e) (f (IZR m * two_to e))) -> (forall x y, x <= y -> f x <= f y) ->
  twins1 (at_ends F) f.
Proof. intros at_points rises [] x; [intros [] | easy]. eapply hull_between; auto. Qed.

(** [yes] or [no] is computed only if it may be needed. *)
Definition choose {T} (both : T -> T -> T) (answer : option bool) (yes no : unit -> T) :=
  match answer with Some true => yes tt | Some false => no tt | None => both (yes tt) (no tt) end.

Lemma choose_cases {T} (P : T -> Prop) both answer Q yes no :
  (forall A B, P A \/ P B -> P (both A B)) -> decides answer Q ->
  Q /\ P (yes tt) \/ ~ Q /\ P (no tt) -> P (choose both answer yes no).
Proof. intros either. destruct answer as [[] |]; simpl; intros; try apply either; tauto. Qed.

Lemma by_sign X x yes no y :
  encloses X x -> (x < 0 -> encloses (yes tt) y) -> (0 <= x -> encloses (no tt) y) ->
  encloses (choose hull (less X (integer 0)) yes no) y.
Proof.
  intros. apply (choose_cases (fun Y => encloses Y y)) with (x < 0);
    auto using hull_encloses, less_decides, integer_encloses.
  destruct (Rlt_le_dec x 0); auto using Rle_not_lt.
Qed.

(** * Quotients *)
Definition positive_inverse X :=
  match X with
  | Within lo hi e =>
      let k := Z.log2 hi + precision in
      let big := Z.shiftl 1 k in
      if 0 <? lo then outwards (big / hi) (- (- big / lo)) (- k - e) else Unknown
  | Unknown => Unknown
  end%Z.

Lemma positive_inverse_encloses : twins1 positive_inverse Rinv.
Proof.
  intros [lo hi e |] x; [cbn [encloses positive_inverse] | easy]. intro range.
  destruct (Z.ltb_spec 0 lo) as [sign%IZR_lt |]; [apply outwards_encloses | easy].
  assert (whole : (0 <= Z.log2 hi + precision)%Z).
  { now apply Z.add_nonneg_nonneg; [apply Z.log2_nonneg |]. }
  revert whole. generalize (Z.log2 hi + precision)%Z. intros k whole. cbn [encloses].
  pose proof (bpow_gt_0 radix2 e) as scale. assert (IZR lo <= IZR hi) by nra.
  assert (exact : forall m, 0 < m -> / (m * two_to e) = IZR (2 ^ k) / m * two_to (- k - e)).
  { intros. unfold Z.sub. rewrite (IZR_Zpower radix2), bpow_plus, !bpow_opp by easy.
    pose proof (bpow_gt_0 radix2 k). field. lra. }
  assert (floor : forall n m, 0 < IZR m -> IZR (n / m) <= IZR n / IZR m).
  { intros n m ?%lt_IZR. rewrite <- Zfloor_div by lia. apply Zfloor_lb. }
  rewrite Z.shiftl_1_l, opp_IZR. split.
  - apply Rle_trans with (/ (IZR hi * two_to e)); [| apply Rinv_le_contravar; nra].
    rewrite exact by lra. apply Rmult_le_compat_r; [apply bpow_ge_0 | apply floor; lra].
  - apply Rle_trans with (/ (IZR lo * two_to e)); [apply Rinv_le_contravar; nra |].
    rewrite exact by lra. apply Rmult_le_compat_r; [apply bpow_ge_0 |].
    generalize (floor (- 2 ^ k)%Z lo sign). rewrite opp_IZR. lra.
Qed.

Definition inverse X :=
  if below X (integer 0) then neg (positive_inverse (neg X)) else positive_inverse X.
Definition div X Y := mul X (inverse Y).

Lemma inverse_encloses : twins1 inverse Rinv.
Proof.
  intros X x ?. unfold inverse. destruct (below _ _); [| now apply positive_inverse_encloses].
  rewrite <- (Ropp_involutive x), Rinv_opp.
  now apply neg_encloses, positive_inverse_encloses, neg_encloses.
Qed.

Lemma div_encloses : twins2 div Rdiv.
Proof. intros X x Y y ? ?. now apply mul_encloses, inverse_encloses. Qed.

(** * Roots *)
Definition root_at m e :=
  (let h := Z.min (e / 2) ((e + Z.log2 m) / 2 - precision) in
   let n := Z.shiftl m (e - (h + h)) in
   let s := Z.sqrt n in
   if m <? 0 then integer 0 else Within s (if s * s =? n then s else s + 1) h)%Z.
Definition root := at_ends root_at.

Lemma root_encloses : twins1 root sqrt.
Proof.
  apply at_ends_encloses; [| exact sqrt_le_1_alt]. intros m e. unfold root_at.
  set (h := Z.min _ _). destruct (Z.ltb_spec m 0) as [sign%IZR_lt | sign].
  { rewrite sqrt_neg_0; [apply integer_encloses |]. pose proof (bpow_gt_0 radix2 e). nra. }
  rewrite <- (shifted_left m e (h + h)) by (pose proof (Z.mul_div_le e 2); lia).
  apply (Z.shiftl_nonneg m (e - (h + h))) in sign. revert sign.
  generalize (Z.shiftl m (e - (h + h))). clearbody h. intros n sign.
  rewrite sqrt_mult_alt, bpow_plus, sqrt_square by auto using IZR_le, bpow_ge_0.
  pose proof (Z.sqrt_spec n sign) as squares. pose proof (Z.sqrt_nonneg n). cbv zeta in squares.
  assert (of_square : forall s, (0 <= s)%Z -> IZR s = sqrt (IZR (s * s))).
  { intros. rewrite mult_IZR, sqrt_square; auto using IZR_le. }
  split; (apply Rmult_le_compat_r; [apply bpow_ge_0 |]).
  - rewrite of_square at 1 by easy. now apply sqrt_le_1_alt, IZR_le.
  - destruct (Z.eqb_spec (Z.sqrt n * Z.sqrt n) n);
      (eapply Rle_trans; [| right; symmetry; apply of_square; lia]);
      apply sqrt_le_1_alt, IZR_le; lia.
Qed.

(** * Whole numbers *)
Definition floor := at_ends (fun m e => integer (Z.shiftl m e)).
Definition ceiling X := neg (floor (neg X)).
Definition truncate X := choose hull (less X (integer 0)) (fun _ => ceiling X) (fun _ => floor X).

Lemma floor_encloses : twins1 floor (fun x => IZR (Zfloor x)).
Proof.
  apply at_ends_encloses; [intros m e | auto using IZR_le, Zfloor_le].
  replace (Zfloor _) with (Z.shiftl m e); [apply integer_encloses |].
  destruct (Z_le_gt_dec 0 e).
  - now rewrite <- IZR_Zpower, <- mult_IZR, Zfloor_IZR, Z.shiftl_mul_pow2.
  - rewrite Z.shiftl_div_pow2, <- Zfloor_div, (IZR_Zpower radix2), bpow_opp by lia.
    unfold Rdiv. now rewrite Rinv_inv.
Qed.

Lemma ceiling_encloses : twins1 ceiling (fun x => IZR (Zceil x)).
Proof.
  intros X x ?. unfold Zceil. rewrite opp_IZR. now apply neg_encloses, floor_encloses, neg_encloses.
Qed.

Lemma truncate_encloses : twins1 truncate (fun x => IZR (Ztrunc x)).
Proof.
  intros X x ?. apply by_sign with x; [easy | intro..].
  - rewrite Ztrunc_ceil by lra. now apply ceiling_encloses.
  - rewrite Ztrunc_floor by easy. now apply floor_encloses.
Qed.

(** * The two parts of [there_and_back] *)
Definition leading_bit X :=
  at_ends (fun m e => if 0 <? m then point 1 (Zdigits radix2 m + e - 1) else integer 0)%Z (abs X).

Lemma leading_bit_encloses : twins1 leading_bit binade.
Proof.
  pose (f x := if_less 0 x (two_to (mag radix2 x - 1)) 0). intros X x ?.
  replace (binade x) with (f (Rabs x)).
  2: { unfold f, binade. rewrite mag_abs. by_cases. }
  apply at_ends_encloses; [intros m e | intros a b ? | now apply abs_encloses]; unfold f.
  - pose proof (bpow_gt_0 radix2 e). destruct (Z.ltb_spec 0 m) as [sign | ?%IZR_le].
    + rewrite when_below, <- mag_F2R_Zdigits by (lia || (apply IZR_lt in sign; nra)).
      rewrite <- Rmult_1_l. apply point_encloses.
    + rewrite when_not_below by nra. apply integer_encloses.
  - unfold if_less. destruct (Rlt_dec 0 a), (Rlt_dec 0 b); try lra; [| apply bpow_ge_0].
    now apply bpow_le, Z.sub_le_mono_r, mag_le.
Qed.

Notation double := (FLT_exp (-1074) 53).

Definition double_at m e :=
  let '(n, f, l) := Round.truncate radix2 double (Z.abs m, e, loc_Exact) in
  point (cond_Zopp (m <? 0)%Z (cond_incr (round_N (negb (Z.even n)) l) n)) f.
Definition to_double := at_ends double_at.

Lemma to_double_encloses : twins1 to_double (round radix2 double ZnearestE).
Proof.
  assert (Valid_exp double) by now apply FLT_exp_valid.
  apply at_ends_encloses; [intros m e | intros; apply round_le; auto with typeclass_instances].
  change (IZR m * two_to e) with (F2R (Float radix2 m e)). unfold double_at.
  rewrite (round_trunc_sign_NE_correct radix2 double _ (Z.abs m) e loc_Exact);
    [| constructor; now rewrite F2R_Zabs | now right].
  destruct (Round.truncate _ _ _) as [[n f] l].
  replace (Rlt_bool _ 0) with (m <? 0)%Z; [apply point_encloses |]. symmetry.
  destruct (Z.ltb_spec m 0);
    [now apply Rlt_bool_true, F2R_lt_0 | now apply Rlt_bool_false, F2R_ge_0].
Qed.

(** * Whole powers, by squaring *)
Fixpoint repeated X (n : positive) :=
  match n with
  | xH => X
  | xO n => let Y := repeated X n in mul Y Y
  | xI n => let Y := repeated X n in mul X (mul Y Y)
  end.

Lemma repeated_encloses X x n : encloses X x -> encloses (repeated X n) (x ^ Pos.to_nat n).
Proof.
  intro. induction n; [rewrite Pos2Nat.inj_xI | rewrite Pos2Nat.inj_xO | now rewrite pow_1];
    cbn [repeated pow Nat.mul]; rewrite Nat.add_0_r, pow_add; now repeat apply mul_encloses.
Qed.

Definition whole_power X T :=
  let n := match T with Within lo _ e => Z.to_N (Z.shiftl lo e) | Unknown => 0%N end in
  match at_most (integer 0) X, equal T (integer (Z.of_N n)) with
  | true, Some true => match n with N0 => integer 1 | Npos n => repeated X n end
  | _, _ => Unknown
  end.

Lemma whole_power_encloses : twins2 whole_power power.
Proof.
  intros X x T t in_x in_t. unfold whole_power.
  generalize (match T with Within lo _ e => Z.to_N (Z.shiftl lo e) | Unknown => 0%N end). intro n.
  generalize (at_most_is_right _ _ _ _ (integer_encloses 0) in_x).
  generalize (equal_decides _ _ _ _ in_t (integer_encloses (Z.of_N n))).
  destruct (at_most _ _), (equal _ _) as [[] |]; try easy. intros -> sign.
  rewrite <- N_nat_Z, <- INR_IZR_INZ, power_nat by auto.
  destruct n; [apply integer_encloses | now apply repeated_encloses].
Qed.
