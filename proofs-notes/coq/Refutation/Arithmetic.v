(** What a long run needs besides Certificate/Enclosure.v: products, quotients and roots at a chosen
    number of bits, which are tight on wide intervals too, and maxima that do not round. A result is
    [Unknown] if the operation may be undefined. *)
Require Import Reals ZArith Lra Lia Psatz Bool.
From Flocq Require Import Core.
From Truestep Require Import Base.Choice Certificate.Numerals Certificate.Enclosure.
Local Open Scope R_scope.

(** * Without rounding *)
Definition exactly (x : dyadic) := point (mantissa x) (exponent x).

Lemma exactly_encloses x : encloses (exactly x) x.
Proof. apply point_encloses. Qed.

Definition between (a b : dyadic) :=
  let e := Z.min (exponent a) (exponent b) in
  Within (Z.shiftl (mantissa a) (exponent a - e)) (Z.shiftl (mantissa b) (exponent b - e)) e.

Lemma between_encloses a b x : encloses (between a b) x <-> a <= x <= b.
Proof. simpl. now rewrite !shifted_left by lia. Qed.

Definition larger := aligned Unknown (fun a b c d => Within (Z.max a c) (Z.max b d)).
Definition smaller := aligned Unknown (fun a b c d => Within (Z.min a c) (Z.min b d)).
Definition either := aligned Unknown (fun a b c d => Within (Z.min a c) (Z.max b d)).
Definition inside := aligned false (fun a b c d _ => (c <=? a) && (b <=? d))%Z.

Ltac by_exact_ends := simpl in *; rewrite scaled_max || rewrite scaled_min;
  rewrite ?scaled_max, ?scaled_min, !shifted_left by lia; by_cases.

Lemma larger_encloses : twins2 larger Rmax.
Proof. intros [] x [] y ? ?; try easy. by_exact_ends. Qed.

Lemma smaller_encloses : twins2 smaller Rmin.
Proof. intros [] x [] y ? ?; try easy. by_exact_ends. Qed.

Lemma either_encloses X Y z : encloses X z \/ encloses Y z -> encloses (either X Y) z.
Proof. destruct X, Y; try easy. intro. by_exact_ends. Qed.

Lemma inside_is_right X Y x : inside X Y = true -> encloses X x -> encloses Y x.
Proof.
  destruct X as [a b e |], Y as [c d f |]; try easy.
  intros [low%Z.leb_le high%Z.leb_le]%andb_prop. simpl.
  apply (same_scale _ _ (Z.min e f)) in low, high. rewrite !shifted_left in low, high by lia. lra.
Qed.

(** * An odd function, from its values on the right of 0 *)
Definition by_symmetry F X :=
  match X with
  | Within lo hi e =>
      if 0 <=? lo then F X
      else if hi <=? 0 then neg (F (neg X))
      else hull (F (Within 0 hi e)) (neg (F (Within 0 (- lo) e)))
  | Unknown => Unknown
  end%Z.

Lemma by_symmetry_encloses F f :
  (forall x, f x = - f (- x)) -> twins1 F f -> twins1 (by_symmetry F) f.
Proof.
  intros odd twin [lo hi e |] x in_x; [unfold by_symmetry | easy].
  destruct (0 <=? lo)%Z; [now apply twin |]. destruct (hi <=? 0)%Z.
  - rewrite odd. now apply neg_encloses, twin, neg_encloses.
  - apply hull_encloses. destruct (Rle_dec 0 x); [left | right; rewrite odd; apply neg_encloses];
      apply twin; simpl in *; rewrite ?opp_IZR; lra.
Qed.

Section Bits.
  Context (bits : Z).

  (** It is the end nearer to 0 that keeps so many bits. *)
  Definition size lo hi := Z.log2 (if 0 <? lo then lo else hi)%Z.

  Definition trimmed X :=
    match X with
    | Within lo hi e =>
        let k := size lo hi - bits in
        if 0 <? k then Within (Z.shiftr lo k) (- Z.shiftr (- hi) k) (e + k) else X
    | Unknown => Unknown
    end%Z.

  Lemma trimmed_encloses X x : encloses X x -> encloses (trimmed X) x.
  Proof.
    destruct X as [lo hi e |]; [unfold trimmed | easy]. generalize (size lo hi - bits)%Z.
    intro k. destruct (Z.ltb_spec 0 k); [simpl | easy].
    generalize (shifted_right lo e k ltac:(lia)) (shifted_right (- hi) e k ltac:(lia)).
    rewrite !opp_IZR. lra.
  Qed.

  Definition by_signs (F : enclosure -> enclosure -> enclosure) X Y :=
    by_symmetry (fun X => by_symmetry (fun Y => F (trimmed X) (trimmed Y)) Y) X.

  Lemma by_signs_encloses F f :
    (forall x y, f x y = - f (- x) y) -> (forall x y, f x y = - f x (- y)) ->
    twins2 F f -> twins2 (by_signs F) f.
  Proof.
    intros odd_in_x odd_in_y twin X x Y y in_x in_y. revert X x in_x.
    apply (by_symmetry_encloses _ (fun x => f x y)); [easy |]. intros X x in_x. revert Y y in_y.
    apply by_symmetry_encloses; [easy |]. intros Y y in_y. auto using trimmed_encloses.
  Qed.

  Definition times := by_signs mul.

  Lemma times_encloses : twins2 times Rmult.
  Proof. apply by_signs_encloses; [intros; ring.. | exact mul_encloses]. Qed.

  (** From a/d to b/c. The second is found from the first, by a division that is short if the
      intervals are narrow. *)
  Definition quotient X Y :=
    match X, Y with
    | Within a b e, Within c d f =>
        if (0 <=? a) && (0 <? c) then
          let k := Z.max 0 (bits + Z.log2 d - size a b) in
          let (q, r) := Z.div_eucl (Z.shiftl a k) d in
          outwards q (q + ((d - c) * q + r + Z.shiftl (b - a) k + c - 1) / c) (e - k - f)
        else Unknown
    | _, _ => Unknown
    end%Z.

  Lemma quotient_between lo hi c d s u x y : 0 <= lo -> 0 <= hi -> 0 < s -> 0 < u -> 0 < c ->
    lo * d * (s * u) <= x <= hi * c * (s * u) -> c * u <= y <= d * u -> lo * s <= x / y <= hi * s.
  Proof.
    intros ? ? ? ? ? in_x in_y. assert (0 < y) by (clear in_x; nra).
    assert (0 <= lo * s /\ 0 <= hi * s) as [] by (clear in_x in_y; nra).
    split; apply Rmult_le_reg_r with y; try easy; replace (x / y * y) with x by (field; lra).
    - apply Rle_trans with (lo * s * (d * u)); [now apply Rmult_le_compat_l | lra].
    - apply Rle_trans with (hi * s * (c * u)); [lra | now apply Rmult_le_compat_l].
  Qed.

  Lemma quotient_encloses : twins2 quotient Rdiv.
  Proof.
    intros [a b e |] x [c d f |] y in_x in_y; try easy. unfold quotient.
    destruct (Z.leb_spec 0 a), (Z.ltb_spec 0 c); try easy. cbn [andb encloses] in *.
    assert (a <= b /\ c <= d)%Z as [].
    { split; apply le_IZR; [apply Rmult_le_reg_r with (two_to e) |
        apply Rmult_le_reg_r with (two_to f)]; apply bpow_gt_0 || lra. }
    set (k := Z.max _ _). assert (0 <= k)%Z by apply Z.le_max_l. clearbody k.
    rewrite <- (shifted_left a e (e - k)), <- (shifted_left b e (e - k)) in in_x by lia.
    replace (e - (e - k))%Z with k in in_x by ring. rewrite !Z.shiftl_mul_pow2 in * by easy.
    pose proof (Z_div_mod (a * 2 ^ k) d ltac:(lia)) as long. destruct (Z.div_eucl _ d) as [q r].
    set (n := (_ + c - 1)%Z). pose proof (Z.mul_succ_div_gt n c ltac:(easy)) as short.
    assert (ends : (q * d <= a * 2 ^ k /\ b * 2 ^ k <= (q + n / c) * c)%Z) by lia.
    assert (0 <= a * 2 ^ k /\ 0 <= b * 2 ^ k)%Z as [] by (split; apply Z.mul_nonneg_nonneg; lia).
    assert (0 <= q)%Z by (clear short ends; nia).
    assert (0 <= q + n / c)%Z by (apply Z.mul_le_mono_pos_r with c; lia).
    apply outwards_encloses, (quotient_between _ _ (IZR c) (IZR d) _ (two_to f));
      auto using IZR_le, IZR_lt, bpow_gt_0.
    rewrite <- bpow_plus, Z.sub_add, <- !mult_IZR.
    destruct ends as [?%(same_scale _ _ (e - k)) ?%(same_scale _ _ (e - k))]. lra.
  Qed.

  Definition over := by_signs quotient.

  Lemma over_encloses : twins2 over Rdiv.
  Proof.
    apply by_signs_encloses; [intros; unfold Rdiv; rewrite ?Rinv_opp; ring.. |].
    exact quotient_encloses.
  Qed.

  Definition square_root X :=
    match trimmed X with
    | Within lo hi e =>
        let h := Z.min (e / 2) ((e + size lo hi) / 2 - bits) in
        let k := e - (h + h) in
        if 0 <=? lo then Within (Z.sqrt (Z.shiftl lo k)) (Z.sqrt_up (Z.shiftl hi k)) h else Unknown
    | Unknown => Unknown
    end%Z.

  Lemma square_root_encloses : twins1 square_root sqrt.
  Proof.
    intros X x in_x%trimmed_encloses. unfold square_root.
    destruct (trimmed X) as [lo hi e |]; [| easy]. set (h := Z.min _ _).
    destruct (Z.leb_spec 0 lo) as [sign |]; [cbn [encloses] in * | easy].
    rewrite <- !(shifted_left _ e (h + h)) in in_x by (pose proof (Z.mul_div_le e 2); lia).
    apply (Z.shiftl_nonneg lo (e - (h + h))) in sign. revert sign in_x. clearbody h.
    generalize (Z.shiftl lo (e - (h + h))) (Z.shiftl hi (e - (h + h))). intros a b sign in_x.
    assert (of_square : forall s, (0 <= s)%Z ->
                        IZR s * two_to h = sqrt (IZR (s * s) * two_to (h + h))).
    { intros. rewrite sqrt_mult_alt, mult_IZR, bpow_plus, !sqrt_square;
        auto using IZR_le, bpow_ge_0, Z.square_nonneg. }
    rewrite !of_square by auto using Z.sqrt_nonneg, Z.sqrt_up_nonneg.
    split; apply sqrt_le_1_alt; [apply Rle_trans with (2 := proj1 in_x) |
      apply Rle_trans with (1 := proj2 in_x)]; apply same_scale; [now apply Z.sqrt_spec |].
    destruct (Z_lt_le_dec 0 b); [now apply Z.sqrt_up_spec | nia].
  Qed.
End Bits.
