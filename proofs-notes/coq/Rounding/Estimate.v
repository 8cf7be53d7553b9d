(** A calculator for balls, in rational numbers. It gives the centre exactly and an upper bound on
    the radius, and checks the side conditions. It gives up on a root that is not rational, on an
    open comparison and on the general power. It serves the examples. *)
Require Import Reals QArith Qround Qabs Qreals Lra Lia Bool.
From Flocq Require Import Core BinarySingleNaN.
From Truestep Require Import Base.RealOps Base.Format Rounding.Related Rounding.Ball.
From Truestep Require Import Rounding.Rationals.

Record estimate := Estimate { value : Q; bound : Q; checked : bool }.

Definition estimates (a : estimate) (b : ball) :=
  checked a = true -> safe b /\ centre b = Q2R (value a) /\ (0 <= radius b <= Q2R (bound a))%R.

Open Scope Q_scope.

Definition exactly q := Estimate q 0 true.
Definition minus a := Estimate (- value a) (bound a) (checked a).
Definition plus a b := Estimate (value a + value b) (bound a + bound b) (checked a && checked b).

Definition times a b :=
  Estimate (value a * value b) (Qabs (value a) * bound b + bound a * (Qabs (value b) + bound b))
           (checked a && checked b).

Definition over a b :=
  Estimate (value a / value b)
           ((bound a + Qabs (value a / value b) * bound b) / (Qabs (value b) - bound b))
           (checked a && checked b && less (bound b) (Qabs (value b))).

Definition square_root a :=
  let s := Z.sqrt (Qnum (value a)) # Pos.sqrt (Qden (value a)) in
  Estimate s (bound a / s)
    (checked a && Qeq_bool (value a) (s * s) && (less 0 s || Qeq_bool s 0 && Qle_bool (bound a) 0)).

Definition select a b yes no :=
  let doubt := bound a + bound b in
  let taken := if less (value a + doubt) (value b) then yes else no in
  Estimate (value taken) (bound taken)
    (checked a && checked b && checked taken &&
     (less (value a + doubt) (value b) || Qle_bool (value b + doubt) (value a))).

(** One unit of [grain] pays for the underflow. *)
Definition widen prec a :=
  let c := Qred (value a) in
  let r := round_up (bound a) in
  let m := round_up (Qabs c) + r in
  Estimate c (if Qle_bool m 0 then 0 else round_up (r + two_to (- prec) * m + grain)) (checked a).

Definition calculator prec emax : Op.operations estimate := {|
  Op.integer n := exactly (inject_Z n);
  Op.smallest_normal := exactly (two_to (2 - emax));
  Op.neg := minus;
  Op.add a b := widen prec (plus a b);
  Op.sub a b := widen prec (plus a (minus b));
  Op.mul a b := widen prec (times a b);
  Op.div a b := widen prec (over a b);
  Op.fma a b c := widen prec (plus (times a b) c);
  Op.sqrt a := widen prec (square_root a);
  Op.if_less := select;
  Op.power _ _ := Estimate 0 0 false |}.

Open Scope R_scope.

(** Splits the checks, and turns what they show into facts about real numbers. *)
Ltac unpack :=
  let checks := fresh in
  intro checks; cbn [checked minus plus times over] in checks; rewrite ?andb_true_iff in checks;
  try decompose [and] checks;
  repeat match goal with
  | known : estimates ?a _, ok : checked ?a = true |- _ =>
      destruct (known ok) as (? & ? & ?); clear known
  | test : less _ _ = true |- _ => apply less_true in test
  end;
  cbn [value bound minus plus times over safe centre radius opposite sum product ratio];
  autorewrite with real in *;
  repeat match goal with same : centre _ = _ |- _ => rewrite <- same in *; clear same end.

Lemma estimates_point q x : Q2R q = x -> estimates (exactly q) (point x).
Proof. intros <- _. cbn. autorewrite with real. repeat split; lra. Qed.

Lemma estimates_opposite a A : estimates a A -> estimates (minus a) (opposite A).
Proof. intro. unpack. auto. Qed.

Lemma estimates_sum a A b B : estimates a A -> estimates b B -> estimates (plus a b) (sum A B).
Proof. do 2 intro. unpack. repeat split; easy || lra. Qed.

Lemma estimates_product a A b B :
  estimates a A -> estimates b B -> estimates (times a b) (product A B).
Proof.
  do 2 intro. unpack. pose proof (Rabs_pos (centre A)). pose proof (Rabs_pos (centre B)).
  repeat split; easy || nra.
Qed.

Lemma estimates_ratio a A b B : estimates a A -> estimates b B -> estimates (over a b) (ratio A B).
Proof.
  do 2 intro. unpack. pose proof (Rabs_pos (centre A / centre B)).
  assert (0 < / (Rabs (centre B) - radius B)) by (apply Rinv_0_lt_compat; lra).
  repeat split; try easy; [lra | apply Rmult_le_pos; nra |].
  apply Rmult_le_compat; [nra | lra | nra | apply Rinv_le; lra].
Qed.

Lemma root_spread s r : 0 < s -> 0 <= r ->
  0 <= sqrt (s * s + r) - s <= r / s /\ s - sqrt (s * s - r) <= r / s.
Proof.
  intros positive sign. set (d := r / s). replace r with (d * s) in * by (unfold d; field; lra).
  pose proof (sqrt_pos (s * s + d * s)). pose proof (sqrt_sqrt (s * s + d * s) ltac:(nra)).
  pose proof (sqrt_pos (s * s - d * s)). assert (0 <= d) by nra. repeat split; [nra | nra |].
  destruct (Rle_or_lt s d); [lra |]. pose proof (sqrt_sqrt (s * s - d * s) ltac:(nra)). nra.
Qed.

Lemma estimates_root a A : estimates a A -> estimates (square_root a) (root A).
Proof.
  intros known [[ok square%Qeq_bool_true]%andb_prop cases%orb_prop]%andb_prop.
  destruct (known ok) as (safety & centres & radii).
  cbn [square_root value bound root safe centre radius].
  set (s := Qmake _ _) in *. autorewrite with real in *. rewrite centres, square.
  destruct cases as [positive%less_true | [zero%Qeq_bool_true exact%Qle_bool_true]%andb_prop];
    autorewrite with real in *; rewrite sqrt_square by lra; (split; [split; [easy | nra] |]).
  - pose proof (root_spread (Q2R s) (radius A) positive ltac:(lra)).
    assert (radius A / Q2R s <= Q2R (bound a) / Q2R s)
      by (apply Rmult_le_compat_r; [left; apply Rinv_0_lt_compat |]; lra).
    unfold Rmax. destruct (Rle_dec _ _); lra.
  - rewrite zero, !sqrt_neg_0, Rmax_left by lra. unfold Rdiv. rewrite Rinv_0. lra.
Qed.

Lemma estimates_selection : preserved4 estimates select selection.
Proof.
  intros a A a_known b B b_known yes Yes yes_known no No no_known.
  intros [[[a_ok%a_known b_ok%b_known]%andb_prop taken_ok]%andb_prop decided]%andb_prop.
  cbn. unfold if_less. destruct (less _ _) eqn:test.
  - apply less_true in test. apply yes_known in taken_ok. autorewrite with real in test.
    destruct (Rlt_dec (_ + _) _); [| lra]. destruct (Rlt_dec _ _); [tauto | lra].
  - apply Qle_bool_true in decided. apply no_known in taken_ok. autorewrite with real in decided.
    do 3 (destruct (Rlt_dec _ _); [lra |]). tauto.
Qed.

Lemma estimates_widened prec emax a A : (40 <= emax + prec - 2)%Z ->
  estimates a A -> estimates (widen prec a) (widened prec emax A).
Proof.
  intros wide known (safety & centres & radii)%known.
  cbn [widen value bound widened safe centre radius]. rewrite centres.
  split; [easy | split; [now autorewrite with real |]].
  pose proof (round_up_above (bound a)). pose proof (round_up_above (Qabs (Qred (value a)))).
  set (r := round_up (bound a)) in *. set (c := round_up (Qabs _)) in *.
  pose proof (round_up_above (r + two_to (- prec) * (c + r) + grain)).
  assert (0 <= underflow prec emax <= Q2R grain).
  { unfold grain. rewrite Q2R_two_to. split; [apply bpow_ge_0 | apply bpow_le; lia]. }
  pose proof (Rabs_pos (Q2R (value a))). pose proof (bpow_ge_0 radix2 (- prec)).
  unfold slip, roundoff, Rmin.
  destruct (Qle_bool _ _) eqn:test; [apply Qle_bool_true in test | clear test];
    autorewrite with real in *; destruct (Rle_dec _ _); nra.
Qed.

Lemma calculator_estimates prec emax rho : (40 <= emax + prec - 2)%Z ->
  preserves_all estimates (calculator prec emax) (balls prec emax rho).
Proof.
  intro wide. split; [split | split; [apply estimates_point, Q2R_two_to | easy]];
    try apply estimates_selection; unfold preserved3, preserved2, preserved1; intros;
    cbn [calculator balls Op.integer Op.neg Op.add Op.sub Op.mul Op.div Op.fma Op.sqrt];
    auto using estimates_point, Q2R_integer, estimates_widened, estimates_opposite, estimates_sum,
      estimates_product, estimates_ratio, estimates_root.
Qed.
