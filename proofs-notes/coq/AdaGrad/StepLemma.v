(** The step lemma: the regret of projected GD, with the traced step, for any gradients. *)
Require Import Reals Lra Lia.
From Truestep Require Import Base.Step Base.Formulas Base.Method Base.Valid.
From Truestep Require Import Vectors.Sum Vectors.Vector Vectors.Projection Vectors.Run.
From Truestep Require Import AdaGrad.Regret.
Open Scope R_scope.

Definition step_lemma_statement := forall n X D d T s g e u,
  convex_set X -> diameter_at_most n X D -> X u ->
  algorithm_of d = GD -> run n X d T s g e -> (1 <= T)%nat ->
  let eta t := step_size d (s t) in
  (forall t, (1 <= t <= T)%nat -> 0 < eta t) ->
  (forall t, (1 <= t < T)%nat -> eta (S t) <= eta t) ->
  regret n T g (iterates e) u <= D ^ 2 / (2 * eta T) + sum T (fun t => eta t * norm2 n (g t)) / 2.

Lemma gd_step n X d s before g after :
  algorithm_of d = GD -> valid s -> steps_to n X d s before g after ->
  (forall i, (1 <= i <= n)%nat -> valid_state (before i)) ->
  nearest n X (along (position before) (- step_size d s) g) (position after) /\
  forall i, (1 <= i <= n)%nat -> valid_state (after i).
Proof.
  intros is_gd settings step states.
  destruct (step_is_documented n X d s before g after settings step) as [projection kept].
  { intros i range. split; [auto |]. left. rewrite is_gd. apply R1_neq_R0. }
  rewrite is_gd in *. split.
  - eapply nearest_same; [| exact projection]. intros i _.
    unfold position, along, step_size. simpl. lra.
  - intros i range. unfold valid_state. destruct (kept i range) as [-> ->]. now apply states.
Qed.

Lemma gd_run n X d T s g e t :
  algorithm_of d = GD -> run n X d T s g e -> (1 <= t <= T)%nat ->
  nearest n X (along (iterates e t) (- step_size d (s t)) (g t)) (iterates e (S t)).
Proof.
  intros is_gd [_ start settings steps] range. apply gd_step; auto.
  destruct range as [started within]. induction started as [| t started earlier]; [assumption |].
  apply (gd_step n X d (s t) (e t) (g t)); auto with arith.
Qed.

Theorem step_lemma : step_lemma_statement.
Proof.
  intros n X D d T s g e u convex diameter inside is_gd running started eta positive falling.
  eapply Rle_trans; [apply (weighted_regret n X D T (fun t => / eta t)); trivial |].
  - apply running.
  - intros t range. pose proof (Rinv_0_lt_compat _ (positive t range)). lra.
  - intros t range. apply Rinv_le_contravar; [apply positive; lia | now apply falling].
  - intros t range. rewrite Rinv_inv. now apply (gd_run n X d T).
  - rewrite (sum_ext T _ (fun t => eta t * norm2 n (g t))) by (intros; now rewrite Rinv_inv).
    unfold Rdiv. rewrite Rinv_mult. lra.
Qed.

(** * An example on a set that is not a box: the simplex in the plane *)

Definition simplex (x : vector) := 0 <= x 1%nat <= 1 /\ x 1%nat + x 2%nat = 1.

Definition onto_simplex (y : vector) :=
  let first := clip 0 1 ((y 1%nat - y 2%nat + 1) / 2) in plane first (1 - first).

Lemma simplex_convex : convex_set simplex.
Proof. unfold convex_set, simplex, along, diff. intros x y t [] [] weight. split; nra. Qed.

Lemma simplex_diameter : diameter_at_most 2 simplex (sqrt 2).
Proof. intros x y [] []. apply square_diameter; intros [| [| [| i]]] range; lia || lra. Qed.

Lemma onto_simplex_nearest y : nearest 2 simplex y (onto_simplex y).
Proof.
  split; [split; simpl; [apply clip_inside |]; lra |]. intros z [range total].
  pose proof (clip_is_closest 0 1 ((y 1%nat - y 2%nat + 1) / 2) _ range).
  unfold norm2, dot, diff. simpl. replace (z 2%nat) with (1 - z 1%nat); lra.
Qed.

(** 100 steps of eta/t from (1, 0), with g_t = (1, t), against (0, 1). *)
Example step_lemma_example :
  let d := Method GD false Inverse Constant in
  let g t := plane 1 (INR t) in
  let step t before :=
    let stepped := traced_step 2 d (plain_settings 1 0 t) before (g t) in
    fun i => with_x (stepped i) (onto_simplex (position stepped) i) in
  regret 2 100 g (iterates (orbit step (at_rest (plane 1 0)))) (plane 0 1)
  <= sqrt 2 ^ 2 / (2 * (1 / INR 100)) + sum 100 (fun t => 1 / INR t * norm2 2 (g t)) / 2.
Proof.
  intros d g step. apply (step_lemma 2%nat simplex (sqrt 2) d 100%nat (plain_settings 1 0)).
  - exact simplex_convex.
  - exact simplex_diameter.
  - split; simpl; lra.
  - reflexivity.
  - apply (orbit_is_run 2 simplex d 100 _ (fun t _ => g t)).
    + split; simpl; lra.
    + intro. apply plain_settings_valid; lra.
    + intros t before. eexists. split; [apply onto_simplex_nearest | reflexivity].
  - lia.
  - intros t range. apply Rdiv_lt_0_compat, lt_0_INR, range. exact Rlt_0_1.
  - intros t range. apply Rmult_le_compat_l, Rinv_le_contravar, le_INR, Nat.le_succ_diag_r.
    + exact Rle_0_1.
    + apply lt_0_INR, range.
Qed.
