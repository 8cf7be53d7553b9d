(** sqrt(c2) may be taken by itself, or moved to the numerator. Where nothing underflows, either
    spelling gives k/h, for a divisor h as the template spells it and a k that [cancelling] allows.
    Honest.v has that k as a factor of the step. *)
Require Import Reals Lra.
From Truestep Require Import Envelope.Intervals Envelope.Rounding.
Open Scope R_scope.

(** sqrt(v/c2) + eps. *)
Definition plain_divisor (v c2 eps h : R) :=
  exists inverse hat root addend,
    near u (1 / c2) inverse /\ near u (v * inverse) hat /\ near (2 * u) (sqrt hat) root /\
    near u eps addend /\ near u (root + addend) h.

Definition is_plain (v c2 eps quotient : R) :=
  exists h k, plain_divisor v c2 eps h /\ near (3 * u + 9 * u * u) 1 k /\ quotient = k / h.

Lemma near_times e x d : - e <= d <= e -> near e x (x * (1 + d)).
Proof.
  intro small. unfold near. replace (x * (1 + d) - x) with (d * x) by ring.
  apply abs_product; [now apply Rabs_le | apply Rle_refl].
Qed.

Section Spellings.
  Context (v c2 eps : R) (v_sign : 0 < v) (c2_sign : 0 < c2) (eps_sign : 0 <= eps).

  (** An error j in the root, and an error m in the numerator, both go into k. *)
  Lemma errors_go_into_k a b c d j m :
    - u <= a <= u -> - (2 * u) <= b <= 2 * u -> - u <= c <= u -> - u <= d <= u -> 0 < j ->
    (let e := 3 * u + 9 * u * u in 1 - e <= m <= 1 + e /\ 1 - e <= m * j <= 1 + e) ->
    is_plain v c2 eps (m / ((sqrt v / sqrt c2 * (1 + a) * (1 + b) / j + eps * (1 + c)) * (1 + d))).
  Proof.
    intros small_a small_b small_c small_d positive [near_m near_mj].
    set (root := _ * (1 + b)). set (addend := eps * _).
    assert (root_sign : 0 < root).
    { repeat apply Rmult_lt_0_compat; auto using Rinv_0_lt_compat, sqrt_lt_R0; lra. }
    assert (0 <= addend) by (apply Rmult_le_pos; lra).
    assert (divisor : 0 < root + addend * j) by nra.
    exists ((root + addend) * (1 + d)), (m * j * (root + addend) / (root + addend * j)).
    split; [| split; [| field; lra]].
    - exists (1 / c2 * (1 + a)), (v * (1 / c2 * (1 + a)) * (1 + a)), root, addend.
      repeat split; try now apply near_times.
      replace (v * _ * _) with (v / c2 * ((1 + a) * (1 + a))) by (field; lra).
      rewrite sqrt_mult_alt, sqrt_square, sqrt_div_alt; try apply Rle_mult_inv_pos; try lra.
      now apply near_times.
    - clearbody root addend. set (k := m * j * _ / _).
      assert (weighted : k * (root + addend * j) = m * j * root + m * (addend * j)).
      { unfold k. field. lra. }
      assert (0 <= addend * j) by (apply Rmult_le_pos; lra).
      unfold near. rewrite Rabs_R1. apply Rabs_le. clearbody k.
      generalize dependent (m * j). generalize dependent (addend * j). clear - near_m root_sign.
      intros. nra.
  Qed.

  Lemma roots_positive : 0 < sqrt v /\ 0 < sqrt c2.
  Proof. auto using sqrt_lt_R0. Qed.

  (** sqrt(v)/sqrt(c2) + eps *)
  Lemma separate_roots root_v root_c2 inverse root h :
    near (2 * u) (sqrt v) root_v -> near (2 * u) (sqrt c2) root_c2 ->
    near u (1 / root_c2) inverse -> near u (root_v * inverse) root -> near u (root + eps) h ->
    is_plain v c2 eps (1 / h).
  Proof.
    intros (b & ? & ->)%near_factor (r & ? & ->)%near_factor (i & ? & ->)%near_factor
      (a & ? & ->)%near_factor (d & ? & ->)%near_factor; try lra. pose proof roots_positive.
    assert (j : (1 + r) / (1 + i) * (1 + i) = 1 + r) by (field; lra).
    replace (_ + eps) with
      (sqrt v / sqrt c2 * (1 + a) * (1 + b) / ((1 + r) / (1 + i)) + eps * (1 + 0))
      by (field; lra).
    revert j. generalize ((1 + r) / (1 + i)). intros j ?.
    assert (1 - 3 * u <= j <= 1 + 3 * u + 4 * u * u) by nra.
    apply errors_go_into_k; simpl; lra.
  Qed.

  (** sqrt(c2)/(sqrt(v) + eps sqrt(c2)), whose numerator costs one more rounding. *)
  Lemma root_in_the_numerator root_v root_c2 factor addend h :
    near (2 * u) (sqrt v) root_v -> near (2 * u) (sqrt c2) root_c2 ->
    near u root_c2 factor -> near u (eps * root_c2) addend -> near u (root_v + addend) h ->
    is_plain v c2 eps (factor / h).
  Proof.
    intros (b & ? & ->)%near_factor (r & ? & ->)%near_factor (m & ? & ->)%near_factor
      (c & ? & ->)%near_factor (d & ? & ->)%near_factor; try lra. destruct roots_positive.
    assert (0 < sqrt v * (1 + b) + eps * (sqrt c2 * (1 + r)) * (1 + c)).
    { apply Rplus_lt_le_0_compat; [apply Rmult_lt_0_compat | repeat apply Rmult_le_pos]; lra. }
    replace (_ / _) with
      ((1 + m) / ((sqrt v / sqrt c2 * (1 + 0) * (1 + b) / (1 + r) + eps * (1 + c)) * (1 + d)))
      by (field; lra).
    apply errors_go_into_k; simpl; nra.
  Qed.
End Spellings.
