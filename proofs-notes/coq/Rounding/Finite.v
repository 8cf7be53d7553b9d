(** IEEE arithmetic that also watches whether all is finite. While it is, each operation is the
    real one, rounded. *)
Require Import Reals Lia Bool.
From Flocq Require Import Core BinarySingleNaN.
From Truestep Require Import Base.Step Base.Slot Base.Ieee Base.RealOps Base.Format.
From Truestep Require Import Rounding.Related.
Open Scope R_scope.

Section Format.
  Context {prec emax : Z} {digits : Prec_gt_0 prec} {range : Prec_lt_emax prec emax}.
  Notation float := (binary_float prec emax).
  Notation round := (round_to prec emax).

  Record watched := Watched { number : float; sources_finite : bool }.

  Definition watch (a : float) := Watched a true.

  (** The number is finite, and so is every value from which it was computed. *)
  Definition all_finite (a : watched) := sources_finite a && is_finite (number a).

  (** A selection depends on the two numbers compared and on the branch taken, not on the other.
      An integer counts as finite only if it converts exactly. *)
  Definition watching (pow : float -> float -> float) : Op.operations watched :=
    let o := ieee prec emax pow in
    let unary f a := Watched (f (number a)) (all_finite a) in
    let binary f a b := Watched (f (number a) (number b)) (all_finite a && all_finite b) in {|
    Op.integer n := Watched (Op.integer o n) (Z.abs n <? 2 ^ prec)%Z;
    Op.smallest_normal := watch (Op.smallest_normal o);
    Op.neg := unary (Op.neg o);
    Op.add := binary (Op.add o);
    Op.sub := binary (Op.sub o);
    Op.mul := binary (Op.mul o);
    Op.div := binary (Op.div o);
    Op.fma a b c := Watched (Op.fma o (number a) (number b) (number c))
                            (all_finite a && all_finite b && all_finite c);
    Op.sqrt := unary (Op.sqrt o);
    Op.if_less a b yes no :=
      let taken := if Bltb (number a) (number b) then yes else no in
      Watched (number taken) (all_finite a && all_finite b && all_finite taken);
    Op.power := binary pow |}.

  Lemma watching_changes_nothing pow :
    preserves_all (fun a w => number w = a) (ieee prec emax pow) (watching pow).
  Proof.
    repeat split; repeat intro; subst; try reflexivity. cbn. now destruct (Bltb _ _).
  Qed.

  Lemma all_finite_number a : all_finite a = true -> is_finite (number a) = true.
  Proof. intro both. now apply andb_prop in both. Qed.

  (** Flocq's theorems have two cases, and the second is an overflow. *)
  Lemma unless_overflow (z : float) (fits : bool) r P s :
    (if fits then B2R z = r /\ P else B2SF z = binary_overflow prec emax mode_NE s) ->
    is_finite z = true -> B2R z = r.
  Proof. destruct fits; [tauto | now destruct z]. Qed.

  Lemma unless_overflow_of_sum (z : float) (fits : bool) r P Q s :
    (if fits then B2R z = r /\ P else B2SF z = binary_overflow prec emax mode_NE s /\ Q) ->
    is_finite z = true -> B2R z = r.
  Proof. destruct fits; [tauto | intros [? _]; now destruct z]. Qed.

  Lemma nearest_is_rounded m e : is_finite (nearest prec emax m e) = true ->
    B2R (nearest prec emax m e) = round (F2R (Float radix2 m e)).
  Proof. eapply unless_overflow, (binary_normalize_correct prec emax _ _ mode_NE). Qed.

  Lemma finite_quotient (a b : float) :
    is_finite b = true -> is_finite (Bdiv mode_NE a b) = true -> B2R b <> 0.
  Proof.
    destruct b as [| | | sign m e ?]; try easy; [now destruct a |].
    intros _ _ zero. apply eq_0_F2R in zero. now destruct sign.
  Qed.

  Definition agrees (a : watched) (x : R) := all_finite a = true -> B2R (number a) = x.

  Lemma watching_agrees pow real_pow :
    preserves agrees (watching pow) (rounded round real_pow (tiny emax)).
  Proof.
    pose proof digits as digits'. pose proof range as range'. red in digits', range'.
    split; repeat (intros ? ? ? || intro); unfold agrees in *;
      match goal with finite : all_finite _ = true |- _ => revert finite end;
      unfold all_finite at 1; cbn -[Z.sub nearest]; rewrite ?andb_true_iff; intro finite;
      try decompose [and] finite;
      repeat match goal with
      | known : ?F -> _ = ?x, finite : ?F |- _ =>
          specialize (known finite); subst x; apply all_finite_number in finite
      end.
    - rewrite nearest_is_rounded by easy. unfold F2R. cbn. rewrite Rmult_1_r.
      apply round_to_fixes, small_integer; lia.
    - apply B2R_Bopp.
    - eapply unless_overflow_of_sum; [now apply (Bplus_correct prec emax _ _ mode_NE) | easy].
    - eapply unless_overflow_of_sum; [now apply (Bminus_correct prec emax _ _ mode_NE) | easy].
    - eapply unless_overflow; [apply (Bmult_correct prec emax _ _ mode_NE) | easy].
    - eapply unless_overflow; [apply (Bdiv_correct prec emax _ _ mode_NE) | easy].
      eauto using finite_quotient.
    - eapply unless_overflow; [now apply (Bfma_correct prec emax _ _ mode_NE) | easy].
    - apply (Bsqrt_correct prec emax _ _ mode_NE).
    - rewrite Bltb_correct in * by easy. unfold if_less.
      destruct (Rlt_bool_spec (B2R (number a)) (B2R (number a0))), (Rlt_dec _ _); auto;
        now elim (Rlt_not_le (B2R (number a0)) (B2R (number a))).
  Qed.

  Lemma smallest_normal_agrees pow : agrees (Op.smallest_normal (watching pow)) (tiny emax).
  Proof.
    pose proof digits as digits'. red in digits'. intros finite%all_finite_number.
    cbn -[Z.sub nearest] in *. rewrite nearest_is_rounded, F2R_bpow by easy.
    apply round_to_fixes, generic_format_FLT_bpow; [easy | lia].
  Qed.

  (** Output [out] of a body is finite, and so is every value on the way to it. *)
  Definition stays_finite pow (b : Op.body) k e g out :=
    all_finite (get out (b _ (watching pow) (Op.map_coefficients watch k) (map_element watch e)
                            (watch g))) = true.
End Format.
Arguments watched : clear implicits.

Definition watched_narrow (a : watched 53 1024) : watched 24 128 :=
  Watched (narrow (number a)) (all_finite a).

Lemma narrow_is_rounded a :
  is_finite (narrow a) = true -> B2R (narrow a) = round_to 24 128 (B2R a).
Proof.
  destruct a; try easy; [| apply nearest_is_rounded].
  intros _. symmetry. apply round_to_fixes, generic_format_0.
Qed.
