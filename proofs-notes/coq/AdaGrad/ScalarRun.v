(** A run of the traced AdaGrad-Scalar is the sequence of Scalar.v. *)
Require Import Reals Lra Lia.
From Truestep Require Import Base.Step Base.Formulas Base.Method Base.Valid.
From Truestep Require Import Vectors.Vector Vectors.Projection Vectors.Run AdaGrad.Scalar.
Open Scope R_scope.

(** The run has a constant eta and eps, and its accumulator starts at v0. *)
Record scalar_run n X eta epsilon v0 d T s g e : Prop := {
  scalar_algorithm : algorithm_of d = AdaGradScalar;
  scalar_steps : run n X d T s g e;
  scalar_settings : forall t, (1 <= t <= T)%nat -> step_size d (s t) = eta /\ eps (s t) = epsilon;
  scalar_start : 0 <= v0 /\ forall i, (1 <= i <= n)%nat -> v_of (e 1%nat i) = v0 }.

(** Each coordinate holds a copy of the one accumulator. *)
Definition accumulated n (v : R) (e : state) :=
  forall i, (1 <= i <= n)%nat -> valid_state (e i) /\ v_of (e i) = v.

(** The divisor includes |g|^2, so it is 0 only if g is. *)
Lemma scalar_defined n d s e (g : vector) i :
  algorithm_of d = AdaGradScalar -> valid s -> valid_state e -> (1 <= i <= n)%nat ->
  defined d s e (g i) (norm2 n g).
Proof.
  intros is_scalar settings [v_sign _] range. unfold defined, documented. rewrite is_scalar.
  destruct (norm2_nonneg n g) as [positive | zero]; [left | right; now apply (norm2_zero n g)].
  assert (0 < sqrt (v_of e + norm2 n g)) by (apply sqrt_lt_R0; lra).
  pose proof (valid_eps s settings). destruct (boxed d); simpl; lra.
Qed.

Lemma scalar_step n X d s before g after v :
  algorithm_of d = AdaGradScalar -> valid s -> steps_to n X d s before g after ->
  accumulated n v before ->
  let H := sqrt (v + norm2 n g) + eps s in
  nearest n X (along (position before) (- (step_size d s / H)) g) (position after) /\
  accumulated n (v + norm2 n g) after.
Proof.
  intros is_scalar settings step states H.
  destruct (step_is_documented n X d s before g after settings step) as [projection kept].
  { intros i range. destruct (states i range). auto using scalar_defined. }
  rewrite is_scalar in *. split.
  - eapply nearest_same; [| exact projection]. intros i range.
    unfold position, along, step_size, H. simpl. destruct (states i range) as [_ ->]. lra.
  - intros i range. unfold valid_state. destruct (kept i range) as [-> ->]. simpl.
    destruct (states i range) as [[v_sign vmax_sign] accumulator].
    pose proof (norm2_nonneg n g). lra.
Qed.

Section Run.
  Context {n X eta epsilon v0 d T s g e} (running : scalar_run n X eta epsilon v0 d T s g e).

  Lemma accumulator_is_energy t : (t <= T)%nat -> accumulated n (v0 + energy n t g) (e (S t)).
  Proof.
    destruct running as [is_scalar [_ states settings steps] _ [_ start]].
    induction t as [| t earlier]; intro within.
    - intros i range. unfold energy. simpl. rewrite Rplus_0_r. auto.
    - rewrite energy_next, <- Rplus_assoc.
      apply (scalar_step n X d (s (S t)) (e (S t))); auto with arith.
  Qed.

  Lemma scalar_iterates t :
    (1 <= t <= T)%nat ->
    let x := iterates e in
    nearest n X (along (x t) (- (eta / divisor n g v0 epsilon t)) (g t)) (x (S t)).
  Proof.
    intros range x. pose proof accumulator_is_energy as accumulator.
    destruct running as [is_scalar [_ _ settings steps] constants _].
    destruct (constants t range) as [<- <-]. destruct t as [| t]; [lia |].
    unfold divisor. rewrite energy_next, <- Rplus_assoc.
    apply scalar_step; auto. apply accumulator. lia.
  Qed.
End Run.

(** * Runs exist *)

(** The run on the unit square from (1, 1), with the gradient [oracle t x_t]. *)
Definition on_a_box := Method AdaGradScalar true Constant Constant.

Definition on_the_square eta epsilon (oracle : nat -> vector -> vector) :=
  orbit (fun t e => traced_step 2 on_a_box (plain_settings eta epsilon t) e (oracle t (position e)))
    (at_rest (fun _ => 1)).

Lemma on_the_square_is_run eta epsilon oracle T :
  0 <= eta -> 0 <= epsilon ->
  let e := on_the_square eta epsilon oracle in
  scalar_run 2 (box 2 0 1) eta epsilon 0 on_a_box T (plain_settings eta epsilon)
    (fun t => oracle t (iterates e t)) e.
Proof.
  intros eta_sign eps_sign e. split; [reflexivity | | easy | split; [lra | reflexivity]].
  apply orbit_is_run; [intros i _; lra | intro; now apply plain_settings_valid | easy].
Qed.
