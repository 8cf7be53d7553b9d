(** A certificate is checked by computing [accuses]. If that is true, no honest run gives the value
    that was seen. Witness.v has the statement. *)
Require Import Reals Lra Bool.
From Truestep Require Import Envelope.Intervals Envelope.Checked Envelope.Containment.
From Truestep Require Import Envelope.Storage Formula.Runs Stores.Held.
From Truestep Require Export Certificate.Witness.
From Truestep Require Import Certificate.Enclosure Certificate.Twins Certificate.Evaluation.
From Truestep Require Certificate.Primitives.

(** * The envelope along the steps *)
Definition bounded (bounds : table (dyadic * dyadic)) k :=
  match lookup bounds k with Some (lo, hi) => between (exactly lo) (exactly hi) | None => Any end.

Definition formula_of (s : observed_step) := runs s (N.to_nat (number s)).

(** f itself, with its values at [keys] computed once. *)
Definition remembered (f : nat -> outline) (keys : list nat) :=
  let values := map (fun k => (k, f k)) keys in
  fun k => match lookup values k with Some A => A | None => f k end.

Definition after_step (w : observation) (s : observed_step) (carried : nat -> outline) :=
  let f := formula_of s in
  let old k := match lookup (shown s) k with
               | Some x => Primitives.load (exactly x)
               | None => Primitives.reload (carried k)
               end in
  let bounds := evaluate (param_store w) (state_store w) (depth w) (setting s) old
                  (Primitives.load (exactly (grad s))) (bounded (reduced s)) in
  fun k => Steps.left_by (Primitives.stored (state_store w)) bounds (program_for f k).

(** What the next step is shown need not be computed. *)
Definition hidden (s : observed_step) (later : list observed_step) :=
  match later with
  | [] => []
  | next :: _ =>
      filter (fun k => if lookup (shown next) k then false else true)
        (map fst (results (formula_of s)))
  end.

Fixpoint after_steps w (l : list observed_step) carried :=
  match l with
  | [] => carried
  | s :: later => after_steps w later (remembered (after_step w s carried) (hidden s later))
  end.

Definition last_envelope w := after_steps w (steps w) (bounded (start w)) (wrong_slot w).

(** * The checks *)
Definition well_told (s : observed_step) :=
  let f := formula_of s in
  checked f &&
  forallb (fun '(k, x) => existsb (Nat.eqb k) (any_sign f) || (0 <=? mantissa x)%Z) (settings s).

Definition largest_number f :=
  match f with Float32 => 0x1.fffffep+127 | BFloat16 => 0x1.fep+127 | Float16 => 0x1.ffcp+15 end%dyadic.

Definition excludes (A : outline) f (y : reading) :=
  match A, y with
  | Fields L, Finite x => below (exactly x) (field L 0) || below (field L 1) (exactly x)
  | Fields L, NotFinite =>
      let most := exactly (largest_number f) in
      at_most (neg most) (field L 0) && at_most (field L 1) most
  | _, _ => false
  end.

(** Soundness does not need this. It refuses a witness that is impossible for a trivial reason: it
    has no step, or an empty range, or shows a first value that is outside its range. *)
Definition consistent (w : observation) :=
  let ordered a b := at_most (exactly a) (exactly b) in
  let inhabited := forallb (fun '(_, (lo, hi)) => ordered lo hi) in
  let starts_inside '(k, x) :=
    match lookup (start w) k with Some (lo, hi) => ordered lo x && ordered x hi | None => true end in
  inhabited (start w) && forallb (fun s => inhabited (reduced s)) (steps w) &&
  match steps w with [] => false | first :: _ => forallb starts_inside (shown first) end.

Definition accuses (w : observation) :=
  consistent w && forallb well_told (steps w) && excludes (last_envelope w) (wrong_format w) (seen w).

(** * Soundness *)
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
    (forall k x, lookup (shown s) k = Some x -> before k = x) /\
    honest_step held (depth w) (told s) before after.

  Definition all_covered (A : nat -> outline) (e : nat -> R) :=
    exists a, (forall k, outlines (A k) (a k)) /\ all_inside e a.

  Lemma step_covered s before after carried :
    well_told s = true -> follows s before after -> all_covered carried before ->
    all_covered (after_step w s carried) after.
  Proof.
    intros well%told_is_well_formed [agrees honest] (a & outlined & enclosed).
    pose (is_shown k := if lookup (shown s) k then true else false).
    eexists. split; [| exact (step_inside _ _ _ is_shown _ _ _ well honest enclosed)].
    intro slot. unfold after_step, envelope_step. cbn [rule with_bounds].
    set (computed := evaluate _ _ _ _ _ _ _). set (allowed := bounds _ _ _ _).
    assert (each : forall p, outlines (computed p) (allowed p)).
    { apply evaluate_outlines; [| apply Primitives.load_twin, exactly_encloses | apply bounded_outlines].
      intro k. unfold Runs.reading, is_shown. destruct (lookup (shown s) k) eqn:found.
      - rewrite (agrees _ _ found). apply Primitives.load_twin, exactly_encloses.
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
