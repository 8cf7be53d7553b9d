(** The C++ [weight] and [ema] contain every form of the average. *)
Require Import Reals Lra.
From Flocq Require Import Raux.
From Truestep Require Import Envelope.Intervals Envelope.Rounding Envelope.Honest.
From Truestep Require Import Envelope.Scalars Envelope.Elements Envelope.Averages.
From Truestep Require Traced.Envelope.
Open Scope R_scope.

(** [allowed] covers the weight p's distance from [middle], and the roundings of [blend]. *)
Definition covers (middle allowed roundings p : R) :=
  - (allowed - (u * p + roundings * u + 8 * u * u)) <= p - middle <=
  allowed - (u * p + roundings * u + 8 * u * u).

Definition weights_in (b w : R) (W : weight) :=
  match W with
  | Weight beta rest on_state on_input =>
      (0 <= b <= 1 /\ 0 <= w <= 1) /\
      (covers beta on_state 2 b /\ covers beta on_state 2 (1 - w)) /\
      (covers rest on_input 3 w /\ covers rest on_input 3 (1 - b))
  | AnyWeight => True
  end.

Lemma weight_in beta beta' b w S :
  value_in beta S -> value_in beta' S -> weights beta beta' (b, w) ->
  weights_in b w (Envelope.weight S).
Proof.
  destruct S as [lo hi most k |]; [| easy]. intros first second (-> & step & ? & ?).
  assert (rounded : - (u * (1 - beta') + u * u) <= w - (1 - beta') <= u * (1 - beta') + u * u).
  { destruct (Rle_lt_dec 0 (1 - beta')) as [sign | sign].
    - apply rounds_nonnegative in step; lra.
    - apply rounds_opposite, rounds_nonnegative in step; lra. }
  destruct first as (positive & _ & plain & ?), second as (positive' & _ & plain' & ?). clear step.
  cbn [Envelope.weight]. generalize dependent (k * tiny * most). intros lost **.
  (* Each path has its own bounds on beta, and the same formula. *)
  assert (enough : forall l h, l <= beta <= h -> l <= beta' <= h ->
                               weights_in beta w (Envelope.weight (Product l h 1 1))).
  { intros l h in_b in_b'. cbn [Envelope.weight]. apply if_less_cases; [lra | intros _].
    clear dependent lo. clear dependent hi. unfold weights_in, covers. lra. }
  unfold Envelope.weight, if_less in enough. destruct (Rlt_dec 1 1); [lra |].
  paths; apply enough; auto; clear enough plain plain' rounded; lra.
Qed.

Lemma term_inside middle allowed roundings p lo hi x :
  covers middle allowed roundings p -> 0 <= p -> 0 <= roundings -> lo <= x <= hi ->
  let error := (u * p + roundings * u + 8 * u * u) * Rabs x in
  middle * lo - allowed * Rmax (- lo) hi <= p * x - error /\
  p * x + error <= middle * hi + allowed * Rmax (- lo) hi.
Proof.
  intros off%Rabs_le positive ? in_x. simpl.
  pose proof (abs_product _ _ _ _ off (below_magnitude lo hi lo ltac:(lra))) as ?%Rabs_le_inv.
  pose proof (abs_product _ _ _ _ off (below_magnitude lo hi hi ltac:(lra))) as ?%Rabs_le_inv.
  assert (sign : 0 <= u * p + roundings * u + 8 * u * u) by lra.
  pose proof (Rmult_le_compat_l _ _ _ sign (below_magnitude _ _ _ in_x)).
  destruct in_x as [above%(Rmult_le_compat_l p) below%(Rmult_le_compat_l p)]; lra.
Qed.

Lemma blend_inside beta rest on_state on_input p q s s_lo s_hi z z_lo z_hi y :
  blend p q s z y -> covers beta on_state 2 p -> covers rest on_input 3 q -> 0 <= p -> 0 <= q ->
  s_lo <= s <= s_hi -> z_lo <= z <= z_hi ->
  let error := on_state * Rmax (- s_lo) s_hi + on_input * Rmax (- z_lo) z_hi + 4 * tiny in
  beta * s_lo + rest * z_lo - error <= y <= beta * s_hi + rest * z_hi + error.
Proof.
  intros close%Rabs_le_inv on_s on_z sign_p sign_q in_s in_z.
  generalize (term_inside _ _ _ _ _ _ _ on_s sign_p ltac:(lra) in_s).
  generalize (term_inside _ _ _ _ _ _ _ on_z sign_q ltac:(lra) in_z). clear - close. simpl. lra.
Qed.

Lemma ema_inside b w W s S z Z y :
  weights_in b w W -> inside s S -> inside z Z -> averaged b w s z y ->
  inside y (Envelope.ema W S Z).
Proof.
  destruct W as [beta rest on_state on_input |], S as [s_lo s_hi |], Z as [z_lo z_hi |]; try easy.
  cbn [Envelope.ema inside]. intros ([weight_b weight_w] & [? ?] & [? on_rest]) in_s in_z form.
  assert (within : let error :=
    on_state * Rmax (- s_lo) s_hi + on_input * Rmax (- z_lo) z_hi + 4 * tiny in
                   beta * s_lo + rest * z_lo - error <= y <= beta * s_hi + rest * z_hi + error).
  { destruct (averaged_error _ _ _ _ _ weight_b weight_w form) as [close | [close | close]];
      apply (blend_inside _ _ _ _ _ _ _ _ _ _ _ _ _ close); easy || lra. }
  pose proof (averaged_not_negative _ _ _ _ _ weight_b weight_w form) as up.
  pose proof (averaged_not_negative _ _ _ _ _ weight_b weight_w (averaged_opposite _ _ _ _ _ form))
    as down.
  paths; (apply same_sign_inside; [simpl in within; lra | ..]).
  1, 2: assert (safe : b <= 1 - 3 * u) by (unfold covers in on_rest; lra);
    generalize (hull_sign _ _ _ _ _ _ in_s in_z); clear - up down safe; lra.
  all: pose proof (Rabs_le_inv _ _ (below_magnitude _ _ _ in_z)) as size;
    generalize (hull_sign _ _ _ _ _ _ in_s size) (Rmin_r s_lo (- Rmax (- z_lo) z_hi))
      (Rmax_r s_hi (Rmax (- z_lo) z_hi)); clear - up down size; lra.
Qed.
