(** What Evaluation.v computes for a program outlines the interval that the oracle allows. *)
Require Import Reals List.
From Truestep Require Import Formula.Words Formula.Meanings Envelope.Containment Stores.Formats.
From Truestep Require Import Stores.Held Certificate.Numerals Certificate.Enclosure.
From Truestep Require Import Certificate.Twins Certificate.Sharing Certificate.Primitives.
From Truestep Require Import Certificate.Evaluation Envelope.Syntax.
Import ListNotations.

Lemma exactly_encloses x : encloses (exactly x) x.
Proof. apply point_encloses. Qed.

Lemma natural_encloses n : encloses (natural n) (INR n).
Proof. rewrite INR_IZR_INZ. apply integer_encloses. Qed.

Lemma between_outlines Lo lo Hi hi :
  encloses Lo lo -> encloses Hi hi -> outlines (between Lo Hi) (Between lo hi).
Proof. intros. refine (@by_fields interval _ [Lo; Hi] [lo; hi] _). auto. Qed.

Section Outlined.
  Context (param state : store) (depth : nat) (s : nat -> dyadic).
  Context (old : nat -> outline) (g : outline) (reduced : nat -> outline).
  Context (old' reduced' : nat -> interval) (g' : interval).
  Context (slots : forall k, outlines (old k) (old' k)) (gradient : outlines g g').
  Context (sums : forall k, outlines (reduced k) (reduced' k)).

  Notation here f := (f param state depth s old g reduced).
  Notation held := (held_in param state false).
  Notation allowed f := (f (envelope held depth) (envelope_extras held depth) s old' g' reduced').

  Lemma number_encloses n : encloses (number_of s n) (number_in s n).
  Proof. destruct n; apply point_encloses. Qed.

  Definition is_right (key : part) (A : outline) :=
    match key with
    | inl c => @outlines scalar _ A (allowed compute c)
    | inr a => @outlines interval _ A (allowed run a)
    end.

  Definition gives {T} {kind : has_twin T} c (x : T) := yields is_right c (fun X => twins X x).

  Lemma by_application {S T} (from : has_twin S) (to : has_twin T) F (f : S -> T) X x :
    gives F f -> @gives S from X x -> @gives T to (F $ X) (f x).
  Proof.
    intros function argument. apply (applied_yields _ _ _ _ _ argument).
    intros known [twin ?]%function. split; [exact (fun X => twin X x) | easy].
  Qed.

  Lemma by_argument {S T} (from : has_twin S) (to : has_twin T) F (f : S -> T) X x :
    twins F f -> @twins S from X x -> @twins T to (F X) (f x).
  Proof. intro twin. apply twin. Qed.

  Lemma by_forgetting {T} {laid_out : layout T} test C (x : T) :
    @gives T (record_twin T) C x -> @gives T (record_twin T) (given (only_if test) $ C) x.
  Proof.
    intro computed. apply (applied_yields _ _ _ _ _ computed), given_yields.
    intros [] ?; [unfold only_if; now destruct test | easy..].
  Qed.

  Lemma scalar_once c C :
    @gives scalar _ C (allowed compute c) ->
    @gives scalar _ (fun known => once (inl c) C known) (allowed compute c).
  Proof. exact (once_yields is_right (inl c) C). Qed.

  Lemma program_once a C :
    @gives interval _ C (allowed run a) ->
    @gives interval _ (fun known => once (inr a) C known) (allowed run a).
  Proof. exact (once_yields is_right (inr a) C). Qed.

  Ltac domain f := lazymatch type of f with ?S -> _ => constr:(_ : has_twin S) end.

  (** Both sides are the same application. At its head is a primitive, whose lemma is a hint. *)
  Ltac by_twins :=
    lazymatch goal with
    | known : gives ?C _ |- gives ?C _ => exact known
    | known : forall F _, _ -> gives (?C F) _ |- gives (?C _) _ => apply known; [by_twins]
    | |- @gives ?T _ (given (only_if ?test) $ ?C) ?x =>
        apply (@by_forgetting T _ test C x); [by_twins]
    | |- @gives _ ?to (?F $ ?X) (?f ?x) =>
        let from := domain f in apply (by_application from to F f X x); [by_twins ..]
    | |- @gives ?T ?kind (given ?X) ?x =>
        refine (given_yields _ X _ (_ : @twins T kind X x)); [by_twins]
    | |- twins (number_of _ ?n) _ => exact (number_encloses n)
    | |- twins (natural ?n) _ => exact (natural_encloses n)
    | |- twins (integer ?n) _ => exact (integer_encloses n)
    | |- twins (between _ _) _ => apply between_outlines; apply number_encloses
    | |- twins ?s ?s => exact (eq_refl s)
    | known : outlines ?A _ |- twins ?A _ => exact known
    | known : forall k, outlines (?A k) _ |- twins (?A ?k) _ => exact (known k)
    | |- @twins _ ?to (?F ?X) (?f ?x) =>
        let from := domain f in apply (by_argument from to F f X x); [by_twins ..]
    | _ => typeclasses eauto with twins
    end.

  Lemma all_outlined :
    (forall c, @gives scalar _ (here of_scalar c) (allowed compute c)) /\
    (forall a, @gives interval _ (here of_program a) (allowed run a)) /\
    (forall t, @gives Intervals.sum _ (here of_terms t) (allowed collect t)) /\
    (forall t, @gives running_sum _ (here of_summands t) (allowed add_up t)) /\
    (forall f F (scalar : Intervals.factor), gives F scalar ->
       @gives running_factors _ (here of_factors f F) (allowed multiply f scalar)).
  Proof.
    apply syntax_induction; intros; try destruct how, divides.
    all: cbn [of_scalar of_program of_terms of_summands of_factors];
      fold (here of_scalar) (here of_program) (here of_terms) (here of_summands) (here of_factors).
    all: try lazymatch goal with
             | |- gives (fun known => once (inl ?c) ?C known) _ => apply (scalar_once c C)
             | |- gives (fun known => once (inr ?a) ?C known) _ => apply (program_once a C)
             end.
    all: cbn [compute run collect add_up multiply];
      fold (allowed compute) (allowed run) (allowed collect) (allowed add_up) (allowed multiply).
    all: cbn - [number_in number_of]; unfold not_negative, at_most_1, whole; by_twins.
  Qed.

  Lemma evaluate_outlines a : @outlines interval _ (here evaluate a) (allowed run a).
  Proof. now apply (proj1 (proj2 all_outlined) a []). Qed.
End Outlined.
