(** The check of a refutation. The run enters a box after some periods, and one period from anywhere
    in the box, at any later time, leads back into it. Neither goes below the floor. *)
Require Import Reals Lra Lia List Bool.
From Truestep Require Import Certificate.Numerals Certificate.Enclosure Refutation.Problem.
From Truestep Require Import Refutation.Arithmetic Refutation.Powers Refutation.Program.
From Truestep Require Import Refutation.Compilation Refutation.Walk.
Local Open Scope R_scope.

Record invariant_box := {
  periods : N; (* after so many, the run is in the box *)
  box : list (dyadic * dyadic); (* for the state, at the start of each later period *)
  cuts : list dyadic (* x is then between the first and the radius, and these divide it *) }.

Fixpoint all_inside Xs Ys :=
  match Xs, Ys with
  | X :: Xs, Y :: Ys => inside X Y && all_inside Xs Ys
  | nil, nil => true
  | _, _ => false
  end.

(** The last cut stands for the top. *)
Fixpoint cells low cuts top :=
  match cuts with
  | cut :: (_ :: _) as rest => between low cut :: cells cut rest top
  | _ => between low top :: nil
  end.

(** Most boxes have room to spare, and the cost grows as the square of the bits. *)
Definition at_some_precision (test : Z -> bool) := if test 32%Z then true else test 53%Z.

Section Check.
  Context (p : periodic_problem) (code : program) (i : invariant_box).

  Definition first_cut := hd (radius p) (cuts i).
  Definition sides := map (fun '(lo, hi) => between lo hi) (box i).

  Definition ends_in_box (outcome : option snapshot) :=
    match outcome with
    | Some s => inside (position s) (between first_cut (radius p)) && all_inside (slots s) sides
    | None => false
    end.

  Definition enters Step :=
    let s := Snapshot 1 (rows_at 1 code) (exactly (radius p)) (map exactly (first_state p)) in
    at_some_precision (fun bits =>
      ends_in_box (walk_periods p Step false bits (period p) (N.to_nat (periods i)) s)).

  Definition stays Step :=
    let t := (Z.of_N (periods i) * Z.of_nat (length (period p)) + 1)%Z in
    let rows := rows_at t code in
    forallb (fun X => at_some_precision (fun bits =>
               ends_in_box (walk p Step true bits (period p) (Snapshot t rows X sides))))
      (cells first_cut (tl (cuts i)) (radius p)).

  Definition well_posed :=
    positive_all (fold_right (fun g => add (exactly g)) (integer 0) (period p)) &&
    positive_all (exactly (floor p)) && at_most (exactly (floor p)) (exactly (radius p)).

  Definition refutes :=
    let Step := compile blank code in
    if well_posed then if stays Step then enters Step else false else false.

  (** * Why it is right *)
  Lemma all_inside_is_right Xs xs :
    Forall2 encloses Xs xs -> forall Ys, all_inside Xs Ys = true -> Forall2 encloses Ys xs.
  Proof.
    induction 1; intros []; try easy. intros []%andb_prop. eauto using inside_is_right.
  Qed.

  Lemma cells_cover (top : dyadic) x cuts : forall low : dyadic,
    low <= x <= top -> exists X, In X (cells low cuts top) /\ encloses X x.
  Proof.
    induction cuts as [| cut [| next rest] higher]; intros low range;
      [| | destruct (Rle_dec x cut)];
      try (eexists; split; [now left | apply between_encloses; lra]).
    destruct (higher cut) as (X & ? & ?); [lra |]. exists X. split; [now right | easy].
  Qed.

  Lemma some_precision test : at_some_precision test = true -> exists bits, test bits = true.
  Proof. unfold at_some_precision. destruct (test 32%Z) eqn:?; eauto. Qed.

  Notation steps n := (n * length (period p))%nat.
  Notation in_box n := (reaches p code (between first_cut (radius p)) sides (steps n)).

  Lemma ends_in_box_is_right or_later outcome n : ends_in_box outcome = true ->
    (forall s, outcome = Some s -> holds p code or_later s (steps n)) -> in_box n.
  Proof.
    destruct outcome as [s |]; [| easy]. intros []%andb_prop held.
    destruct (held s eq_refl) as (_ & _ & ? & ? & ?).
    split; eauto using inside_is_right, all_inside_is_right.
  Qed.

  Lemma enters_is_right : floor p <= radius p -> enters (compile blank code) = true ->
    in_box (N.to_nat (periods i) + 0).
  Proof.
    unfold enters. intros above [bits ends]%some_precision.
    apply (ends_in_box_is_right false _ _ ends).
    intro s. apply periods_hold.
    split; [easy | split; [apply rows_in_are_true | split; [apply exactly_encloses | split]]].
    - simpl. clear. induction (first_state p); constructor; auto using exactly_encloses.
    - now intros j ->%Nat.le_0_r.
  Qed.

  Lemma stays_is_right n : stays (compile blank code) = true ->
    (N.to_nat (periods i) <= n)%nat -> in_box n -> in_box (S n).
  Proof.
    intros each late (in_x%between_encloses & rest).
    destruct (cells_cover _ _ (tl (cuts i)) _ in_x) as (X & listed & in_cell).
    apply (proj1 (forallb_forall _ _) each), some_precision in listed as [bits ends].
    apply (ends_in_box_is_right true _ _ ends). intro s. apply period_holds.
    split; [clear - late; cbn [clock]; nia | split; [apply rows_in_are_true | now split]].
  Qed.

  Lemma refutes_is_right : refutes = true -> defeats p (meaning code).
  Proof.
    unfold refutes. destruct well_posed eqn:posed; [| easy].
    destruct (stays _) eqn:staying; [intro entering | easy].
    apply andb_prop in posed as [[sum sign]%andb_prop above].
    apply (at_most_is_right _ _ _ _ (exactly_encloses _) (exactly_encloses _)) in above.
    apply (positive_all_is_right _ _ (exactly_encloses _)) in sign.
    apply (positive_all_is_right _ (period_sum p)) in sum.
    2: { unfold period_sum. clear. induction (period p); [apply integer_encloses |].
         apply add_encloses; auto using exactly_encloses. }
    assert (nonempty : period p <> nil).
    { intro empty. unfold period_sum in sum. rewrite empty in sum. simpl in sum. lra. }
    repeat split; try assumption. intro t.
    assert (boxed : in_box (N.to_nat (periods i) + t)).
    { induction t; [now apply enters_is_right |].
      rewrite Nat.add_succ_r. apply stays_is_right; [easy | lia | easy]. }
    apply boxed. clear - nonempty. destruct (period p); [easy | simpl; nia].
  Qed.
End Check.
