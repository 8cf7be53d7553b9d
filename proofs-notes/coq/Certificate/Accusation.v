(** A certificate is checked by computing [accuses]. If that is true, no honest run gives the value
    that was seen. Witness.v has the statement. *)
Require Import Reals Lra Bool.
From Truestep Require Import Envelope.Intervals Envelope.Checked Envelope.Containment.
From Truestep Require Import Envelope.Storage Formula.Runs Stores.Held.
From Truestep Require Export Certificate.Witness Certificate.Checker.
From Truestep Require Import Certificate.Enclosure Certificate.Twins Certificate.Evaluation.
From Truestep Require Import Certificate.Outlined.

Lemma lookup_is_listed {T} (entries : table T) k x : lookup entries k = Some x -> In (k, x) entries.
Proof.
  unfold lookup. destruct (find _ _) as [[] |] eqn:found; [intros [= <-] | easy].
  now apply find_some in found as [? <-%Nat.eqb_eq].
Qed.

Lemma remembered_is_same f keys k : remembered f keys k = f k.
Proof.
  unfold remembered. destruct (lookup _ k) eqn:found; [| easy].
  now apply lookup_is_listed, in_map_iff in found as (? & [= -> <-] & _).
Qed.

Definition interval_in (bounds : table (dyadic * dyadic)) k :=
  match lookup bounds k with Some (lo, hi) => Between lo hi | None => Anything end.

Lemma bounded_outlines bounds k : outlines (bounded bounds k) (interval_in bounds k).
Proof.
  unfold bounded, interval_in. destruct (lookup bounds k) as [[] |]; [| easy].
  apply between_outlines; apply exactly_encloses.
Qed.

Lemma within_is_inside bounds k y : within bounds k y -> inside y (interval_in bounds k).
Proof. unfold within, interval_in. now destruct (lookup bounds k) as [[] |]. Qed.

(** The same step, as the oracle is told it. *)
Definition with_bounds (s : observed_step) :=
  Build_step (formula_of s) (setting s) (grad s) (within (reduced s)) (interval_in (reduced s)).

Lemma told_is_well_formed s : well_told s = true -> well_formed (with_bounds s).
Proof.
  intros [passed signs]%andb_prop. split; [exact passed | split; [| exact (within_is_inside _)]].
  intros k unsigned. apply Rmult_le_pos; [apply IZR_le | apply Raux.bpow_ge_0].
  unfold setting. destruct (lookup _ k) eqn:found; [| easy].
  rewrite forallb_forall in signs. apply lookup_is_listed, signs, orb_prop in found as [listed | ?].
  - now apply existsb_exists in listed as (? & ? & <-%Nat.eqb_eq).
  - now apply Z.leb_le.
Qed.

Section Steps.
  Context (w : observation).
  Notation held := (held_in (param_store w) (state_store w) false).

  Definition follows s (before after : nat -> R) :=
    honest_step held (depth w) (told s) (resumed s before) after.

  Definition all_covered (A : nat -> outline) (e : nat -> R) :=
    exists a, (forall k, outlines (A k) (a k)) /\ all_inside e a.

  Lemma step_covered s before after carried :
    well_told s = true -> follows s before after -> all_covered carried before ->
    all_covered (after_step w s carried) after.
  Proof.
    intros well%told_is_well_formed honest (a & outlined & enclosed).
    pose (is_shown k := if lookup (shown s) k then true else false).
    assert (known : all_inside (resumed s before) (fun k => if is_shown k then Anything else a k)).
    { intro k. unfold resumed, is_shown. now destruct (lookup (shown s) k). }
    eexists. split; [| exact (step_inside _ _ _ is_shown _ _ _ well honest known)].
    intro slot. unfold after_step, envelope_step. cbn [rule with_bounds].
    set (computed := evaluate _ _ _ _ _ _ _). set (allowed := bounds _ _ _ _).
    assert (each : forall p, outlines (computed p) (allowed p)).
    { apply evaluate_outlines;
        [| apply Primitives.load_twin, exactly_encloses | apply bounded_outlines].
      intro k. unfold Runs.reading, resumed, is_shown. destruct (lookup (shown s) k).
      - apply Primitives.load_twin, exactly_encloses.
      - apply Primitives.reload_twin, outlined. }
    clearbody computed allowed. destruct (program_for _ _); try apply each.
    apply Primitives.stored_twin; [reflexivity | apply each].
  Qed.

  Lemma steps_covered l : forall trace carried,
    forallb well_told l = true ->
    (forall t s, nth_error l t = Some s -> follows s (trace t) (trace (S t))) ->
    all_covered carried (trace 0) -> all_covered (after_steps w l carried) (trace (length l)).
  Proof.
    induction l as [| s later rest]; [easy |]. intros trace carried [? ?]%andb_prop honest first.
    apply (rest (fun t => trace (S t))); [easy | exact (fun t => honest (S t)) |].
    destruct (step_covered s (trace 0) (trace 1) carried) as (a & ? & ?); auto.
    exists a. split; [intro; now rewrite remembered_is_same | easy].
  Qed.
End Steps.

Lemma excluded A a f y z :
  outlines A a -> inside z a -> excludes A f y = true ->
  match y with Finite x => z <> x | NotFinite => Rabs z <= largest f end%R.
Proof.
  destruct A as [L | |]; [| easy..]. intros (ends & -> & known) range. simpl in range.
  pose proof (known 0) as lo. pose proof (known 1) as hi. destruct y as [x |].
  - pose proof (exactly_encloses x) as in_x.
    intros [?%(below_is_right _ _ _ _ in_x lo) | ?%(below_is_right _ _ _ _ hi in_x)]%orb_prop; lra.
  - pose proof (exactly_encloses (largest_number f)) as most.
    replace (real _) with (largest f) in most by (destruct f; unfold real; simpl; lra).
    intros [?%(at_most_is_right _ _ _ _ (neg_encloses _ _ most) lo)
            ?%(at_most_is_right _ _ _ _ hi most)]%andb_prop.
    apply Rabs_le. lra.
Qed.

Theorem accusation_is_sound : forall w, accuses w = true -> impossible w.
Proof.
  intros w [[_ well]%andb_prop outside]%andb_prop trace [first honest].
  destruct (steps_covered w _ trace (bounded (start w)) well honest) as (a & outlined & enclosed).
  - exists (interval_in (start w)). split; intro; auto using bounded_outlines, within_is_inside.
  - exact (excluded _ _ _ _ _ (outlined _) (enclosed _) outside).
Qed.

(** One step of x - lr g, from x = 1 with lr = g = 1/2. Acquittal.v has the honest result. *)
Definition descent (_ : nat) :=
  let move := Scale (Setting (Named 0)) Gradient in
  Formula [] [(0, StoreParam (EndSum (Subtract (BeginSum (Old 0)) move)))] [].

Definition descent_to (x : dyadic) := {|
  param_store := Store Float32 Nearest; state_store := Store Float32 Nearest; depth := 1;
  start := [];
  steps := [{| runs := descent; number := 1; settings := [(0, 0x1p-1)]; grad := 0x1p-1;
               shown := [(0, 0x1p+0)]; reduced := [] |}];
  wrong_slot := 0; seen := Finite x |}.

(** Two ulps above 3/4. *)
Example accusation_is_sound_example : impossible (descent_to 0x1.800004p-1).
Proof. apply accusation_is_sound. vm_compute. reflexivity. Qed.
