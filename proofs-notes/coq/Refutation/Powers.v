(** Enclosures of powers, and a table in which each b^(t + c) is kept as a running product. *)
Require Import Reals Lra Psatz List Bool.
From Flocq Require Import Core.
From Truestep Require Import Base.Power Certificate.Enclosure Certificate.Functions.
From Truestep Require Import Certificate.Elementary Refutation.Arithmetic.
Local Open Scope R_scope.

Definition positive_all X := below (integer 0) X.
Definition nonneg_all X := at_most (integer 0) X.
Definition same X Y := match equal X Y with Some true => true | _ => false end.

Lemma positive_all_is_right X x : encloses X x -> positive_all X = true -> 0 < x.
Proof. apply below_is_right, integer_encloses. Qed.

Lemma nonneg_all_is_right X x : encloses X x -> nonneg_all X = true -> 0 <= x.
Proof. apply at_most_is_right, integer_encloses. Qed.

Lemma same_is_right X x Y y : encloses X x -> encloses Y y -> same X Y = true -> x = y.
Proof.
  intros in_x in_y. generalize (equal_decides _ _ _ _ in_x in_y). unfold same.
  now destruct (equal X Y) as [[] |].
Qed.

(** A function that rises on the right of 0 is enclosed at the two ends, since [logarithm] is loose
    on a wide interval. *)
Definition rising (F : enclosure -> enclosure) := at_ends (fun m e => F (point m e)).

Lemma rising_encloses F f X x : twins1 F f -> encloses X x ->
  (forall a b, encloses X a -> a <= b -> f a <= f b) -> encloses (rising F X) (f x).
Proof.
  destruct X; [| easy]. intros twin in_x rises.
  eapply hull_between; [apply twin, point_encloses.. |]. split; apply rises; simpl in *; lra.
Qed.

Definition tight_logarithm X := if positive_all X then rising logarithm X else Unknown.

Lemma tight_logarithm_encloses : twins1 tight_logarithm ln.
Proof.
  intros X x ?. unfold tight_logarithm. destruct (positive_all X) eqn:sign; [| easy].
  apply rising_encloses; eauto using logarithm_encloses, ln_le, positive_all_is_right.
Qed.

(** * One power *)
Definition by_logarithm T B :=
  if positive_all B then exponential (mul T (logarithm B))
  else if same B (integer 0) && positive_all T then integer 0 else Unknown.

Lemma by_logarithm_encloses T t : encloses T t -> twins1 (by_logarithm T) (fun b => power b t).
Proof.
  intros in_t B b in_b. unfold by_logarithm. destruct (positive_all B) eqn:sign.
  - rewrite power_of_positive by eauto using positive_all_is_right.
    now apply exponential_encloses, mul_encloses, logarithm_encloses.
  - destruct (_ && _) eqn:zero; [apply andb_prop in zero as [zero above] | easy].
    rewrite (same_is_right _ _ _ _ in_b (integer_encloses 0) zero), power_of_zero;
      [apply integer_encloses | now apply Rgt_not_eq, (positive_all_is_right T)].
Qed.

Lemma power_of_root b t : 0 <= b -> power b t = power (sqrt b) (t * 2).
Proof.
  intros [sign | <-].
  - rewrite !power_of_positive, <- Rpower_sqrt, Rpower_mult by auto using sqrt_lt_R0. f_equal. lra.
  - rewrite sqrt_0. unfold power. repeat destruct Req_EM_T; lra.
Qed.

Lemma power_of_opposite b t : power b t = 1 / power b (- t).
Proof.
  unfold power, Rdiv. rewrite Rpower_Ropp.
  repeat destruct Req_EM_T; rewrite ?Rinv_0, ?Rinv_inv; lra.
Qed.

Definition is_whole T := same T (floor T).

Section Bits.
  Context (bits : Z).

  (** b^t = (sqrt b)^(2t). For t such as 3/4, this is far cheaper than a logarithm. *)
  Fixpoint by_roots (fuel : nat) B T :=
    match fuel, negb (is_whole T) && nonneg_all B with
    | S fuel, true => by_roots fuel (square_root bits B) (scaled 1 T)
    | _, _ => whole_power B T
    end.

  Lemma by_roots_encloses fuel : twins2 (by_roots fuel) power.
  Proof.
    induction fuel as [| fuel halved]; intros B b T t in_b in_t; cbn [by_roots];
      [| destruct (_ && _) eqn:test]; try now apply whole_power_encloses.
    apply andb_prop in test as [_ sign]. rewrite power_of_root by eauto using nonneg_all_is_right.
    apply halved; [now apply square_root_encloses | now apply (scaled_encloses 1)].
  Qed.

  Definition rising_power B T :=
    if is_whole (scaled 8 T) then by_roots 8 B T
    else if nonneg_all B && nonneg_all T then rising (by_logarithm T) B else by_logarithm T B.

  Lemma rising_power_encloses : twins2 rising_power power.
  Proof.
    intros B b T t in_b in_t. unfold rising_power.
    destruct (is_whole _); [now apply by_roots_encloses |].
    destruct (_ && _) eqn:signs; [apply andb_prop in signs as [] | now apply by_logarithm_encloses].
    apply (rising_encloses _ (fun b => power b t)); [now apply by_logarithm_encloses | easy |].
    intros. apply power_monotone; eauto using nonneg_all_is_right.
  Qed.

  Definition raised B T :=
    if below T (integer 0) then over bits (integer 1) (rising_power B (neg T))
    else rising_power B T.

  Lemma raised_encloses : twins2 raised power.
  Proof.
    intros B b T t ? ?. unfold raised. destruct (below _ _); [| now apply rising_power_encloses].
    rewrite power_of_opposite. apply over_encloses; [apply integer_encloses |].
    now apply rising_power_encloses, neg_encloses.
  Qed.

  (** * The table: a positive base, an exponent and the power *)
  Definition row : Type := enclosure * enclosure * enclosure.

  Definition true_row '((B, T, P) : row) :=
    exists t, encloses T t /\ forall b, encloses B b -> 0 < b /\ encloses P (power b t).

  Definition new_rows B T : list row :=
    if positive_all B then
      match T with
      | Within m _ e => (B, point m e, raised B (point m e)) :: nil
      | Unknown => nil
      end
    else nil.

  Lemma new_rows_are_true B T : Forall true_row (new_rows B T).
  Proof.
    unfold new_rows. destruct (positive_all B) eqn:sign, T as [m ? e |]; repeat constructor.
    exists (IZR m * two_to e). split; [apply point_encloses |]. intros b in_b.
    split; [now apply (positive_all_is_right B) | now apply raised_encloses, point_encloses].
  Qed.

  (** Without this, 1 - b^t would have ever more bits before it is rounded. *)
  Definition negligible := point 1 (-80).

  Definition next_row '((B, T, P) : row) : row :=
    let P := times bits P B in
    (B, add T (integer 1), if below P negligible then hull (integer 0) negligible else P).

  Lemma next_row_is_true r : true_row r -> true_row (next_row r).
  Proof.
    destruct r as [[B T] P]. intros (t & in_t & each). exists (t + 1).
    split; [apply add_encloses; auto using integer_encloses |]. intros b in_b.
    destruct (each b in_b) as [sign in_p]. split; [easy |].
    assert (next : encloses (times bits P B) (power b (t + 1))).
    { rewrite power_of_positive, Rpower_plus, Rpower_1 in * by easy. now apply times_encloses. }
    destruct (below _ _) eqn:small; [| easy].
    eapply hull_between; [apply integer_encloses | apply point_encloses |].
    split; [apply power_nonneg | left].
    exact (below_is_right _ _ _ _ next (point_encloses _ _) small).
  Qed.

  Fixpoint looked_up (rows : list row) B T :=
    match rows with
    | (B', T', P) :: rest => if inside B B' && same T T' then P else looked_up rest B T
    | nil => raised B T
    end.

  Lemma looked_up_encloses rows : Forall true_row rows -> twins2 (looked_up rows) power.
  Proof.
    induction 1 as [| [[B' T'] P] rest (t' & in_t' & each) _ others]; [exact raised_encloses |].
    intros B b T t in_b in_t. cbn [looked_up]. destruct (_ && _) eqn:found; [| now apply others].
    apply andb_prop in found as [base exponent].
    rewrite (same_is_right _ _ _ _ in_t in_t' exponent). now apply each, (inside_is_right B).
  Qed.
End Bits.

Lemma power_falls b s t : 0 <= b <= 1 -> 0 <= s <= t -> power b t <= power b s.
Proof.
  intros [[sign | <-] small] order; [| unfold power; repeat destruct Req_EM_T; lra].
  rewrite !power_of_positive by easy. apply Rnot_lt_le. intros less%exp_lt_inv.
  assert (ln b <= 0) by (rewrite <- ln_1; now apply ln_le). nra.
Qed.
