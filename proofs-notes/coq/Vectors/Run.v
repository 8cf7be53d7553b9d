(** Runs of the traced C++ step in R^n, on a convex set. *)
Require Import Reals Lra Lia.
From Truestep Require Import Base.Step Base.Formulas Base.Method Base.Valid Tie.Reference.
From Truestep Require Import Vectors.Vector Vectors.Projection Vectors.Closed.
Open Scope R_scope.

(** An element for each coordinate. *)
Definition state := nat -> element R.
Definition position (e : state) : vector := fun i => x_of (e i).

(** eta_t: the learning rate after its schedule. *)
Definition step_size (d : method) (s : settings R) := lr (at_step d s).

Definition traced_step n d s (e : state) (g : vector) : state :=
  fun i => reference d s (e i) (g i) (norm2 n g).

(** A rule with a box clips within its traced step. For any other set, the traced step is
    unconstrained, and its parameters are then moved to their nearest point in the set. *)
Definition steps_to n X d s (before : state) g (after : state) :=
  let stepped := traced_step n d s before g in
  if boxed d then X = box n (low s) (high s) /\ after = stepped
  else exists p, nearest n X (position stepped) p /\ after = fun i => with_x (stepped i) (p i).

(** Step t, from 1 to T, has the settings [s t] and the gradient [g t], and starts from [e t]. *)
Record run n (X : vector -> Prop) d T (s : nat -> settings R) (g : nat -> vector) (e : nat -> state)
  : Prop := {
  run_start : X (position (e 1%nat));
  run_state : forall i, (1 <= i <= n)%nat -> valid_state (e 1%nat i);
  run_settings : forall t, (1 <= t <= T)%nat -> valid (s t);
  run_steps : forall t, (1 <= t <= T)%nat -> steps_to n X d (s t) (e t) (g t) (e (S t)) }.

Definition iterates (e : nat -> state) : nat -> vector := fun t => position (e t).

(** Either way, a step is the documents' formula and then the projection. *)
Lemma step_is_documented n X d s before g after :
  let plain i := formula (algorithm_of d) (at_step d s) (before i) (g i) (norm2 n g) in
  valid s -> steps_to n X d s before g after ->
  (forall i, (1 <= i <= n)%nat ->
    valid_state (before i) /\ defined d s (before i) (g i) (norm2 n g)) ->
  nearest n X (position plain) (position after) /\
  forall i, (1 <= i <= n)%nat ->
    v_of (after i) = v_of (plain i) /\ vmax_of (after i) = vmax_of (plain i).
Proof.
  intros plain settings step sound.
  assert (tie : forall i, (1 <= i <= n)%nat ->
    traced_step n d s before g i = if boxed d then projected s (plain i) else plain i).
  { intros i range. destruct (sound i range).
    apply reference_is_documented; auto using norm2_nonneg. }
  unfold steps_to in step. destruct (boxed d).
  - destruct step as [-> ->]. split; [apply clip_is_nearest; [apply settings |] |];
      intros i range; unfold position; now rewrite tie.
  - destruct step as (p & projection & ->). split; [eapply nearest_same; [| exact projection] |];
      intros i range; unfold position; simpl; now rewrite tie.
Qed.

(** * Runs exist *)

(** The states that [step] reaches from [start], counted from 1. *)
Fixpoint orbit (step : nat -> state -> state) (start : state) (t : nat) : state :=
  match t with
  | S (S _ as previous) => step previous (orbit step start previous)
  | _ => start
  end.

Definition at_rest (x : vector) : state := fun i => Element (x i) 0 0 0 0 0.

(** The gradient at step t is [oracle t x_t]. *)
Lemma orbit_is_run n (X : vector -> Prop) d T s (oracle : nat -> vector -> vector) step x :
  let e := orbit step (at_rest x) in
  X x -> (forall t, (1 <= t)%nat -> valid (s t)) ->
  (forall t before, steps_to n X d (s t) before (oracle t (position before)) (step t before)) ->
  run n X d T s (fun t => oracle t (iterates e t)) e.
Proof.
  intros e inside settings steps. split.
  - exact inside.
  - split; apply Rle_refl.
  - intros t range. apply settings, range.
  - intros [| t] range; [lia | apply steps].
Qed.

(** On every closed convex set, from every start, for every source of gradients. *)
Lemma run_exists n X d T s (oracle : nat -> vector -> vector) x :
  convex_set X -> closed n X -> X x -> boxed d = false -> (forall t, (1 <= t)%nat -> valid (s t)) ->
  exists e, e 1%nat = at_rest x /\ run n X d T s (fun t => oracle t (iterates e t)) e.
Proof.
  intros convex is_closed inside unconstrained settings.
  set (project y := projection_exists n X y convex is_closed (ex_intro X x inside)).
  set (step t before :=
    let stepped := traced_step n d (s t) before (oracle t (position before)) in
    fun i => with_x (stepped i) (proj1_sig (project (position stepped)) i)).
  exists (orbit step (at_rest x)). split; [reflexivity |]. apply orbit_is_run; trivial.
  intros t before. unfold steps_to. rewrite unconstrained.
  eexists. split; [apply (proj2_sig (project _)) | reflexivity].
Qed.

(** Settings for examples, with the box [0, 1]. *)
Definition plain_settings (eta epsilon : R) (t : nat) :=
  Settings eta 0 0 epsilon 1 0 0 0 0 0 1 1 t 1.

Lemma plain_settings_valid eta epsilon t :
  0 <= eta -> 0 <= epsilon -> (1 <= t)%nat -> valid (plain_settings eta epsilon t).
Proof. intros. split; simpl; lra || lia. Qed.
