(** Computable enclosures of real numbers, with their sums, products and comparisons. An enclosure
    is [lo 2^e, hi 2^e]. A result is rounded outwards to [precision] bits, so one that has no more
    than those stays a point. *)
Require Import Reals Lra Lia Psatz Bool.
From Flocq Require Import Core.
From Truestep Require Import Base.Choice.
Local Open Scope R_scope.

Inductive enclosure := Within (lo hi e : Z) | Unknown.

Notation two_to := (bpow radix2).

Definition encloses (X : enclosure) (x : R) :=
  match X with Within lo hi e => IZR lo * two_to e <= x <= IZR hi * two_to e | Unknown => True end.

Definition point m e := Within m m e.
Definition integer m := point m 0.

Lemma point_encloses m e : encloses (point m e) (IZR m * two_to e).
Proof. simpl. lra. Qed.

Lemma integer_encloses m : encloses (integer m) (IZR m).
Proof. simpl. lra. Qed.

(** * Rounding *)
Lemma shifted_left m e f : (f <= e)%Z -> IZR (Z.shiftl m (e - f)) * two_to f = IZR m * two_to e.
Proof.
  intro. rewrite Z.shiftl_mul_pow2, mult_IZR, (IZR_Zpower radix2), Rmult_assoc, <- bpow_plus by lia.
  do 2 f_equal. lia.
Qed.

Lemma same_scale m n e : (m <= n)%Z -> IZR m * two_to e <= IZR n * two_to e.
Proof. auto using Rmult_le_compat_r, bpow_ge_0, IZR_le. Qed.

Lemma shifted_right m e k : (0 <= k)%Z -> IZR (Z.shiftr m k) * two_to (e + k) <= IZR m * two_to e.
Proof.
  intro. rewrite <- (shifted_left _ (e + k) e), Z.add_simpl_l by lia. apply same_scale.
  rewrite Z.shiftl_mul_pow2, Z.shiftr_div_pow2, Z.mul_comm by easy. apply Z.mul_div_le. lia.
Qed.

Definition precision := 80%Z.

(** Without a least exponent, 1 - beta^t would take t bits before it is rounded. *)
Definition least_exponent := (-2400)%Z.

Definition outwards lo hi e :=
  let k := Z.max (Z.log2 (Z.max (- lo) hi) - precision) (least_exponent - e) in
  if (0 <? k)%Z then Within (Z.shiftr lo k) (- Z.shiftr (- hi) k) (e + k) else Within lo hi e.

Lemma outwards_encloses lo hi e x : encloses (Within lo hi e) x -> encloses (outwards lo hi e) x.
Proof.
  unfold outwards. generalize (Z.max (Z.log2 (Z.max (- lo) hi) - precision) (least_exponent - e)).
  intro k. destruct (Z.ltb_spec 0 k); [simpl | easy].
  generalize (shifted_right lo e k ltac:(lia)) (shifted_right (- hi) e k ltac:(lia)).
  rewrite !opp_IZR. lra.
Qed.

(** * Operations on ends with a common exponent *)
Definition aligned {T} (unknown : T) (f : Z -> Z -> Z -> Z -> Z -> T) X Y :=
  match X, Y with
  | Within a b e, Within c d e' =>
      let least := Z.min e e' in
      f (Z.shiftl a (e - least)) (Z.shiftl b (e - least))
        (Z.shiftl c (e' - least)) (Z.shiftl d (e' - least)) least
  | _, _ => unknown
  end.

Lemma aligned_cases {T} (P : T -> Prop) unknown f X x Y y :
  encloses X x -> encloses Y y -> P unknown ->
  (forall a b c d e, encloses (Within a b e) x -> encloses (Within c d e) y -> P (f a b c d e)) ->
  P (aligned unknown f X Y).
Proof.
  intros ? ? ? known. destruct X, Y; try easy. apply known; simpl; now rewrite !shifted_left by lia.
Qed.

Definition endwise (low high : Z -> Z -> Z) :=
  aligned Unknown (fun a b c d => outwards (low a c) (high b d)).

Definition add := endwise Z.add Z.add.
Definition max := endwise Z.max Z.max.
Definition min := endwise Z.min Z.min.
Definition hull := endwise Z.min Z.max.

Lemma scaled_max a b e : IZR (Z.max a b) * two_to e = Rmax (IZR a * two_to e) (IZR b * two_to e).
Proof.
  apply Z.max_case_strong; intros ?%(same_scale _ _ e); [rewrite Rmax_left | rewrite Rmax_right];
    easy.
Qed.

Lemma scaled_min a b e : IZR (Z.min a b) * two_to e = Rmin (IZR a * two_to e) (IZR b * two_to e).
Proof.
  apply Z.min_case_strong; intros ?%(same_scale _ _ e); [rewrite Rmin_left | rewrite Rmin_right];
    easy.
Qed.

Ltac by_ends :=
  eapply (aligned_cases (fun Z => encloses Z _)); [eassumption.. | easy |];
  intros; apply outwards_encloses; cbn [encloses] in *;
  rewrite ?plus_IZR, ?scaled_max, ?scaled_min; by_cases.

Definition twins1 F (f : R -> R) := forall X x, encloses X x -> encloses (F X) (f x).
Definition twins2 F (f : R -> R -> R) :=
  forall X x Y y, encloses X x -> encloses Y y -> encloses (F X Y) (f x y).

Lemma add_encloses : twins2 add Rplus.
Proof. intros X x Y y ? ?. by_ends. Qed.

Lemma max_encloses : twins2 max Rmax.
Proof. intros X x Y y ? ?. by_ends. Qed.

Lemma min_encloses : twins2 min Rmin.
Proof. intros X x Y y ? ?. by_ends. Qed.

Lemma hull_between X x Y y z :
  encloses X x -> encloses Y y -> x <= z <= y -> encloses (hull X Y) z.
Proof. intros. by_ends. Qed.

Lemma hull_encloses X Y z : encloses X z \/ encloses Y z -> encloses (hull X Y) z.
Proof.
  destruct X, Y; try easy. intro either. apply outwards_encloses. simpl in *.
  rewrite scaled_max, scaled_min, !shifted_left by lia. by_cases.
Qed.

(** * Signs and products *)
Definition neg X := match X with Within lo hi e => Within (- hi) (- lo) e | _ => Unknown end.
Definition sub X Y := add X (neg Y).
Definition abs X := max X (neg X).

Lemma neg_encloses : twins1 neg Ropp.
Proof. intros [] x; simpl; rewrite ?opp_IZR; lra. Qed.

Lemma sub_encloses : twins2 sub Rminus.
Proof. intros X x Y y ? ?. now apply add_encloses, neg_encloses. Qed.

Lemma abs_encloses : twins1 abs Rabs.
Proof.
  intros X x ?. replace (Rabs x) with (Rmax x (- x)) by by_cases.
  now apply max_encloses, neg_encloses.
Qed.

(** X 2^k. *)
Definition scaled k X := match X with Within lo hi e => Within lo hi (e + k) | _ => Unknown end.

Lemma scaled_encloses k : twins1 (scaled k) (fun x => x * two_to k).
Proof. intros [] x; [simpl | easy]. rewrite bpow_plus. pose proof (bpow_gt_0 radix2 k). nra. Qed.

(** (a + s) (c + t), for s up to w and t up to v. Only one of the products is long. *)
Definition mul X Y :=
  match X, Y with
  | Within a b e, Within c d f =>
      let (w, v) := (b - a, d - c) in
      let '(ac, va, wc) := (a * c, v * a, w * c) in
      outwards (ac + (Z.min 0 va + Z.min 0 wc)) (ac + (Z.max 0 va + Z.max 0 wc + w * v)) (e + f)
  | _, _ => Unknown
  end%Z.

Lemma part_of_product s w a : 0 <= s <= w -> Rmin 0 (w * a) <= s * a <= Rmax 0 (w * a).
Proof. intro. destruct (Rle_dec 0 a); each_branch; nra. Qed.

Lemma mul_encloses : twins2 mul Rmult.
Proof.
  intros [a b e |] x [c d f |] y; try easy. intros in_x in_y. apply outwards_encloses. simpl in *.
  rewrite !plus_IZR, !Rmult_plus_distr_r, !scaled_min, !scaled_max, !Rmult_0_l.
  rewrite !mult_IZR, !minus_IZR, bpow_plus. set (p := two_to e) in *. set (q := two_to f) in *.
  assert (s : 0 <= x - IZR a * p <= (IZR b - IZR a) * p) by lra.
  assert (t : 0 <= y - IZR c * q <= (IZR d - IZR c) * q) by lra.
  generalize (part_of_product _ _ (IZR c * q) s) (part_of_product _ _ (IZR a * p) t).
  generalize (Rmult_le_pos _ _ (proj1 s) (proj1 t)).
  generalize (Rmult_le_compat _ _ _ _ (proj1 s) (proj1 t) (proj2 s) (proj2 t)).
  assert (swap : forall m p n q, m * p * (n * q) = m * n * (p * q)) by (intros; ring).
  rewrite (swap (IZR b - IZR a) p (IZR c)), (swap (IZR d - IZR c) q (IZR a)), (Rmult_comm q p). lra.
Qed.

(** * Comparisons *)
Definition below := aligned false (fun _ b c _ _ => b <? c)%Z.
Definition at_most := aligned false (fun _ b c _ _ => b <=? c)%Z.

Lemma below_is_right X x Y y : encloses X x -> encloses Y y -> below X Y = true -> x < y.
Proof.
  intros ? ?. pattern (below X Y). eapply aligned_cases; [eassumption.. | easy |].
  simpl. intros a b c d e ? ? ?%Z.ltb_lt%IZR_lt%(Rmult_lt_compat_r _ _ _ (bpow_gt_0 radix2 e)). lra.
Qed.

Lemma at_most_is_right X x Y y : encloses X x -> encloses Y y -> at_most X Y = true -> x <= y.
Proof.
  intros ? ?. pattern (at_most X Y). eapply aligned_cases; [eassumption.. | easy |].
  simpl. intros a b c d e ? ? ?%Z.leb_le%(same_scale _ _ e). lra.
Qed.

(** The answer to a test, if the enclosures give one. *)
Definition decides (answer : option bool) (P : Prop) :=
  match answer with Some true => P | Some false => ~ P | None => True end.

Definition less X Y := if below X Y then Some true else if at_most Y X then Some false else None.

Definition equal X Y :=
  if below Y X then Some false else if below X Y then Some false
  else if at_most X Y && at_most Y X then Some true else None.

Lemma less_decides X x Y y : encloses X x -> encloses Y y -> decides (less X Y) (x < y).
Proof.
  intros in_x in_y. unfold less.
  generalize (below_is_right _ _ _ _ in_x in_y) (at_most_is_right _ _ _ _ in_y in_x).
  destruct (below X Y), (at_most Y X); simpl; auto using Rle_not_lt.
Qed.

Lemma equal_decides X x Y y : encloses X x -> encloses Y y -> decides (equal X Y) (x = y).
Proof.
  intros in_x in_y. unfold equal.
  destruct (below Y X) eqn:above; [eapply Rgt_not_eq, below_is_right; eassumption |].
  destruct (below X Y) eqn:under; [eapply Rlt_not_eq, below_is_right; eassumption |].
  destruct (_ && _) eqn:both; [apply andb_prop in both as [] | easy].
  apply Rle_antisym; eapply at_most_is_right; eassumption.
Qed.
