(** The run of a program in interval arithmetic. A walk stops if x may be below the floor, or if x
    or a slot is unknown. If it goes through, it still holds the real run. *)
Require Import Reals Lra Lia List Bool.
From Truestep Require Import Certificate.Numerals Certificate.Enclosure Refutation.Problem.
From Truestep Require Import Refutation.Arithmetic Refutation.Powers Refutation.Program.
From Truestep Require Import Refutation.Ranges Refutation.Compilation.
Local Open Scope R_scope.

(** [clock] is the number of the next step. *)
Record snapshot := Snapshot {
  clock : Z; powers : list row; position : enclosure; slots : list enclosure }.

Section Walk.
  (** With [or_later], the clock is only a lower bound. *)
  Context (p : periodic_problem) (Step : context -> enclosure * list enclosure).
  Context (or_later : bool) (bits : Z).

  Definition time n := if or_later then Beyond (integer n) else Bounded (integer n).

  Definition advance s g :=
    let c := Setting bits (powers s) (slots s) (names_of blank) in
    let (Y, next) := Step (inputs c (time (clock s)) (position s) (exactly g)) in
    let X := larger (neg (exactly (radius p))) (smaller (exactly (radius p)) Y) in
    if at_most (exactly (floor p)) X && forallb known next
    then Some (Snapshot (clock s + 1) (map (next_row bits) (powers s)) X next) else None.

  Fixpoint walk gs s :=
    match gs with
    | nil => Some s
    | g :: rest => match advance s g with Some s => walk rest s | None => None end
    end.

  Fixpoint walk_periods gs (n : nat) s :=
    match n with
    | O => Some s
    | S n => match walk gs s with Some s => walk_periods gs n s | None => None end
    end.
End Walk.

Section Soundness.
  Context (p : periodic_problem) (code : program).
  Notation run := (trajectory p (meaning code)).

  (** After k steps the run is in X and the slots, and so far it has kept above the floor. *)
  Definition reaches X slots k :=
    encloses X (fst (run k)) /\ Forall2 encloses slots (snd (run k)) /\
    forall j, (j <= k)%nat -> floor p <= fst (run j).

  Definition holds (or_later : bool) s k :=
    (if or_later then clock s <= Z.of_nat (S k) else clock s = Z.of_nat (S k))%Z /\
    Forall true_row (powers s) /\ reaches (position s) (slots s) k.

  Context (or_later : bool) (bits : Z).
  Notation Step := (compile blank code).

  Lemma time_contains s k : holds or_later s k -> contains (time or_later (clock s)) (INR (S k)).
  Proof.
    intros [timed _]. rewrite INR_IZR_INZ. destruct or_later.
    - exists (IZR (clock s)). auto using integer_encloses, IZR_le.
    - rewrite timed. apply integer_encloses.
  Qed.

  Lemma slots_enclose_state slots state :
    Forall2 encloses slots state -> enclose_state slots (fun k => nth k state 0).
  Proof. induction 1 as [| ? ? ? ? ? ? rest]; intros []; try easy. apply rest. Qed.

  Lemma advance_holds s (g : dyadic) s' k : holds or_later s k -> gradient_after p k = g ->
    advance p Step or_later bits s g = Some s' -> holds or_later s' (S k).
  Proof.
    intros held gradient. pose proof (time_contains _ _ held) as in_t.
    destruct held as (timed & true_rows & in_x & in_state & so_far). unfold advance.
    set (c := inputs _ _ _ _). set (state := fun i => nth i (snd (run k)) 0).
    set (names := push (real g) (push (fst (run k)) (push (INR (S k)) (fun _ => 0)))).
    destruct (compile_encloses code state blank c names) as [in_y in_next];
      [apply blank_describes | |].
    { repeat apply naming_describes; try easy; [| apply exactly_encloses].
      repeat split; [easy | now apply slots_enclose_state]. }
    assert (moved : run (S k) = let (y, next) := result state names code in
                                (Rmax (- radius p) (Rmin (radius p) y), next)).
    { cbn [trajectory]. rewrite gradient. subst state names. now destruct (run k). }
    destruct (Step c) as [Y Next], (result state names code) as [y next].
    set (X := larger _ _). assert (in_x' : encloses X (fst (run (S k)))).
    { rewrite moved. apply larger_encloses; [apply neg_encloses | apply smaller_encloses];
        auto using exactly_encloses. }
    destruct (at_most _ X) eqn:above, (forallb _ _); try easy. clearbody X. intros [= <-].
    repeat split; cbn [clock powers position slots].
    - clear - timed. destruct or_later; lia.
    - apply Forall_map. revert true_rows. apply Forall_impl, next_row_is_true.
    - exact in_x'.
    - now rewrite moved.
    - intros j [earlier | ->]%Nat.le_succ_r; [now apply so_far |].
      exact (at_most_is_right _ _ _ _ (exactly_encloses _) in_x' above).
  Qed.

  Lemma walk_holds gs : forall s s' k, holds or_later s k ->
    (forall j, (j < length gs)%nat -> gradient_after p (j + k) = nth j gs (Dyadic 0 0)) ->
    walk p Step or_later bits gs s = Some s' -> holds or_later s' (length gs + k).
  Proof.
    induction gs as [| g gs rest]; intros s s' k held given; cbn [walk length] in *;
      [now intros [= <-] |].
    destruct (advance _ _ _ _ s g) as [next |] eqn:first; [| easy].
    rewrite Nat.add_succ_comm. apply rest.
    - apply (advance_holds s g); [easy | apply (given 0%nat); lia | easy].
    - intros j ?. rewrite <- Nat.add_succ_comm. apply (given (S j)). lia.
  Qed.

  Notation steps n := (n * length (period p))%nat.

  Lemma period_holds s s' n : holds or_later s (steps n) ->
    walk p Step or_later bits (period p) s = Some s' -> holds or_later s' (steps (S n)).
  Proof.
    intro held. apply walk_holds; [easy |]. intros j ?. unfold gradient_after.
    now rewrite Nat.mod_add, Nat.mod_small by lia.
  Qed.

  Lemma periods_hold count : forall s s' n, holds or_later s (steps n) ->
    walk_periods p Step or_later bits (period p) count s = Some s' ->
    holds or_later s' (steps (count + n)).
  Proof.
    induction count as [| count rest]; intros s s' n held; cbn [walk_periods];
      [now intros [= <-] |].
    destruct (walk _ _ _ _ _ s) as [next |] eqn:first; [| easy].
    rewrite Nat.add_succ_comm. now apply rest, (period_holds s).
  Qed.
End Soundness.
