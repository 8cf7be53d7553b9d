(** Two sums that may cancel can be regrouped: the envelope of (a + b) + c contains a + (b + c).
    This is what the second rounding of [mix] is for. *)
Require Import Reals Lra.
From Flocq Require Import Raux.
From Truestep Require Import Envelope.Intervals Envelope.Rounding.
From Truestep Require Traced.Envelope.
Open Scope R_scope.

Lemma sum_error a b y A B :
  rounds (a + b) y -> - A <= a <= A -> - B <= b <= B ->
  - (u * (A + B)) <= y - (a + b) <= u * (A + B) \/ - tiny <= y - (a + b) <= tiny.
Proof.
  intros [close%Rabs_le_inv | (?%Rabs_lt_inv & ?%Rabs_le_inv & ? & ?)] ? ?; [left | right; lra].
  assert (Rabs (a + b) <= A + B) by (apply Rabs_le; lra). lra.
Qed.

Notation two_roundings := (2 * u + u * u).

(** What the first sum leaves for the second: room at each end, or like signs and their size. *)
Definition has_room (a b size : R) (sum : interval) :=
  match sum with
  | Between lo hi =>
      (lo <= a + b - two_roundings * size - tiny \/
       (lo <= a + b /\ 0 <= a /\ 0 <= b /\ size <= hi)) /\
      (a + b + two_roundings * size + tiny <= hi \/
       (a + b <= hi /\ a <= 0 /\ b <= 0 /\ size <= - lo))
  | Anything => True
  end.

Lemma mix_has_room a b A B :
  inside a A -> inside b B -> has_room a b (Rabs a + Rabs b) (Envelope.mix A B).
Proof.
  destruct A as [a_lo a_hi |], B as [b_lo b_hi |]; try easy. cbn [Envelope.mix inside].
  intros in_a in_b. paths.
  generalize (below_magnitude _ _ _ in_a) (below_magnitude _ _ _ in_b) (Rabs_pos a) (Rabs_pos b).
  generalize (Rmax (- a_lo) a_hi) (Rmax (- b_lo) b_hi). intros size_a size_b **.
  set (error := _ * (size_a + size_b) + _).
  assert (enough : two_roundings * (Rabs a + Rabs b) + tiny <= error) by (unfold error; lra).
  clearbody error. clear dependent size_a. clear dependent size_b. split.
  - unfold if_less at 1 2. destruct (Rlt_dec _ 0) as [| signs%Rnot_lt_le]; [left; lra | right].
    generalize (Rmin_l a_lo b_lo) (Rmin_r a_lo b_lo). intros. rewrite !Rabs_pos_eq in * by lra.
    repeat split; try apply Rmax_lub; try lra. clear signs. apply if_less_cases; intro; [lra |].
    generalize (Rmax_l a_hi b_hi) (Rmax_r a_hi b_hi). intros. apply Rmin_glb; lra.
  - unfold if_less at 1 2. destruct (Rlt_dec 0 _) as [| signs%Rnot_lt_le]; [left; lra | right].
    generalize (Rmax_l a_hi b_hi) (Rmax_r a_hi b_hi). intros. rewrite !Rabs_left1 in * by lra.
    repeat split; try apply Rmin_glb; try lra. clear signs. apply Ropp_le_cancel.
    rewrite Ropp_involutive. apply if_less_cases; intro; [lra |].
    generalize (Rmin_l a_lo b_lo) (Rmin_r a_lo b_lo). intros. apply Rmax_lub; lra.
Qed.

Lemma regrouped_error a b c d y :
  rounds (b + c) d -> rounds (a + d) y ->
  let error := two_roundings * (Rabs a + Rabs b + Rabs c) + 2 * tiny in
  let margin := two_roundings * (Rabs a + Rabs b) + tiny in
  - error <= y - (a + b + c) <= error /\
  (0 <= c -> margin <= a + b \/ (0 <= a /\ 0 <= b) -> 0 <= y) /\
  (c <= 0 -> a + b <= - margin \/ (a <= 0 /\ b <= 0) -> y <= 0).
Proof.
  intros first second. assert (size := fun x => Rabs_le_inv _ _ (Rle_refl (Rabs x))).
  pose proof (sum_error _ _ _ _ _ first (size b) (size c)) as inner.
  generalize (size a) (size b) (size c). intros size_a size_b size_c. simpl. split; [| split].
  - pose proof (sum_error _ _ _ _ _ second size_a (size d)).
    assert (Rabs d <= Rabs b + Rabs c + Rabs (d - (b + c))).
    { generalize (size (d - (b + c))). intro. apply Rabs_le. lra. }
    destruct inner as [inner | inner]; generalize (Rabs_le _ _ inner); lra.
  - intros sign room. apply (rounds_sign _ _ second). destruct (rounds_sign _ _ first) as [up _].
    rewrite (Rabs_pos_eq c sign) in inner. lra.
  - intros sign room. apply (rounds_sign _ _ second). destruct (rounds_sign _ _ first) as [_ down].
    rewrite (Rabs_left1 c sign) in inner. lra.
Qed.

Lemma mix_regrouped a b c A B C d y :
  inside a A -> inside b B -> inside c C -> rounds (b + c) d -> rounds (a + d) y ->
  inside y (Envelope.mix (Envelope.mix A B) C).
Proof.
  intros in_a in_b in_c first second. pose proof (mix_has_room _ _ _ _ in_a in_b) as room.
  destruct (Envelope.mix A B) as [lo hi |], C as [c_lo c_hi |]; try easy. cbn [Envelope.mix].
  destruct room as [below above], (regrouped_error _ _ _ _ _ first second) as (error & up & down).
  simpl in in_c. paths. apply same_sign_inside.
  - generalize (below_magnitude _ _ _ in_c) (Rmax_l (- lo) hi) (Rmax_r (- lo) hi).
    generalize (Rabs_pos a) (Rabs_pos b) (Rabs_pos c). clear - in_c below above error. lra.
  - generalize (Rmin_l lo c_lo) (Rmin_r lo c_lo). intros.
    apply up; clear up down error above; lra.
  - generalize (Rmax_l hi c_hi) (Rmax_r hi c_hi). intros.
    apply down; clear up down error below; lra.
Qed.
