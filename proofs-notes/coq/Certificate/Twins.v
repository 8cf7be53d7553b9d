(** A twin of a traced term computes with enclosures where the term has real numbers. Here is a rule
    for each construct of such a term. Derivation.v applies them. *)
Require Import Reals List.
From Truestep Require Import Formula.Words Stores.Formats.
From Truestep Require Import Certificate.Enclosure Certificate.Functions.
Import ListNotations.
Local Open Scope R_scope.

(** * The oracle's records
    Each is some numbers, or "anything". [Undecided] is the twin's own ignorance of which it is. *)
Class layout (T : Type) := {
  build : (nat -> R) -> T; anything : T;
  complete : forall a, a = anything \/ exists x, a = build x }.

Ltac head_of term := lazymatch term with ?f _ => head_of f | _ => term end.

Ltac arguments term later :=
  lazymatch term with ?f ?x => arguments f (@cons R x later) | _ => later end.

Local Obligation Tactic :=
  intros []; [right | now left];
  lazymatch goal with |- exists _, ?a = _ =>
    let numbers := arguments a (@nil R) in now exists (fun k => nth k numbers 0)
  end.

Local Open Scope nat_scope.
#[export] Program Instance interval_layout : layout interval :=
  { build x := Between (x 0) (x 1); anything := Anything }.
#[export] Program Instance scalar_layout : layout scalar :=
  { build x := Product (x 0) (x 1) (x 2) (x 3); anything := AnyScalar }.
#[export] Program Instance factor_layout : layout factor :=
  { build x := Factor (x 0) (x 1) (x 2) (x 3) (x 4); anything := AnyFactor }.
#[export] Program Instance weight_layout : layout weight :=
  { build x := Weight (x 0) (x 1) (x 2) (x 3); anything := AnyWeight }.
#[export] Program Instance sum_layout : layout sum :=
  { build x := Terms (x 0) (x 1) (x 2) (x 3); anything := AnySum }.
#[export] Program Instance summands_layout : layout running_sum :=
  { build x := Summands (x 0) (x 1) (x 2) (x 3) (x 4); anything := AnySummands }.
#[export] Program Instance factors_layout : layout running_factors :=
  { build x := Factors (x 0) (x 1) (x 2) (x 3) (x 4) (x 5); anything := AnyFactors }.
Local Close Scope nat_scope.

Inductive outline := Fields (numbers : list enclosure) | Any | Undecided.

Definition field (L : list enclosure) k := nth k L Unknown.
Definition all_enclosed L (x : nat -> R) := forall k, encloses (field L k) (x k).

Definition outlines {T} `{layout T} (A : outline) (a : T) :=
  match A with
  | Fields L => exists x, a = build x /\ all_enclosed L x
  | Any => a = anything
  | Undecided => True
  end.

Fixpoint hulls L M := match L, M with X :: L, Y :: M => hull X Y :: hulls L M | _, _ => [] end.

Definition merge A B :=
  match A, B with
  | Fields L, Fields M => Fields (hulls L M) | Any, Any => Any | _, _ => Undecided
  end.

Lemma hulls_enclose L M k x :
  encloses (field L k) x \/ encloses (field M k) x -> encloses (field (hulls L M) k) x.
Proof.
  revert M k. induction L as [| X L rest]; intros [| Y M] [| k]; try easy;
    [apply hull_encloses | exact (rest M k)].
Qed.

(** An undecided argument does no harm where it is not read, as in a branch that is not taken. *)
Definition open A (known : list enclosure -> outline) (any : unit -> outline) :=
  match A with Fields L => known L | Any => any tt | Undecided => merge (known []) (any tt) end.

Definition bind {A B} (X : A) (F : A -> B) := F X.

(** * One rule for each construct *)
Section Rules.
  Context {T : Type} {laid_out : layout T}.

  Lemma merge_outlines A B (a : T) : outlines A a \/ outlines B a -> outlines (merge A B) a.
  Proof.
    destruct A, B; try easy; [| simpl; tauto].
    intros [(x & -> & ?) | (x & -> & ?)]; exists x; (split; [easy | intro]);
      auto using hulls_enclose.
  Qed.

  Lemma by_fields L l : Forall2 encloses L l -> outlines (Fields L) (build (fun k => nth k l 0)).
  Proof.
    intro each. eexists. split; [reflexivity |].
    induction each as [| ? ? ? ? ? ? rest]; intros []; try easy. apply rest.
  Qed.

  Lemma by_cases_of {S} `{layout S} (f : S -> T) A a known any :
    outlines A a -> (forall L x, all_enclosed L x -> outlines (known L) (f (build x))) ->
    outlines any (f anything) -> outlines (open A known (fun _ => any)) (f a).
  Proof.
    destruct A; [intros (x & -> & ?); simpl; auto | now intros -> |].
    intros _ numbers ?. apply merge_outlines.
    destruct (complete a) as [-> | (x & ->)]; [now right | left]. apply numbers. now intros [].
  Qed.

  Definition for_store (s : store) (a b c d e f g h i : unit -> outline) :=
    let by_rounding nearest stochastic truncating : outline :=
      match rounding_of s with
      | Nearest => nearest tt | Stochastic => stochastic tt | Truncate => truncating tt
      end in
    match format_of s with
    | Float32 => by_rounding a b c | BFloat16 => by_rounding d e f | Float16 => by_rounding g h i
    end.

  Lemma by_store (y : store -> T) s a b c d e f g h i :
    let at_ A format rounding := outlines A (y (Store format rounding)) in
    at_ a Float32 Nearest -> at_ b Float32 Stochastic -> at_ c Float32 Truncate ->
    at_ d BFloat16 Nearest -> at_ e BFloat16 Stochastic -> at_ f BFloat16 Truncate ->
    at_ g Float16 Nearest -> at_ h Float16 Stochastic -> at_ i Float16 Truncate ->
    outlines (for_store s (fun _ => a) (fun _ => b) (fun _ => c) (fun _ => d) (fun _ => e)
                (fun _ => f) (fun _ => g) (fun _ => h) (fun _ => i)) (y s).
  Proof. now destruct s as [[] []]. Qed.
End Rules.

Lemma by_let {A a B b} (first : A -> a -> Prop) (rest : B -> b -> Prop) x f X F :
  first X x -> (forall X x, first X x -> rest (F X) (f x)) -> rest (bind X F) (f x).
Proof. unfold bind. auto. Qed.

Section Branches.
  Context {A T} (twin : A -> T -> Prop) (both : A -> A -> A).
  Context (either : forall X Y x, twin X x \/ twin Y x -> twin (both X Y) x).
  Context (x y : R) (yes no : T) (X Y : enclosure) (Yes No : A).

  Lemma by_less : encloses X x -> encloses Y y -> twin Yes yes -> twin No no ->
    twin (choose both (less X Y) (fun _ => Yes) (fun _ => No)) (if_less x y yes no).
  Proof.
    intros. apply (choose_cases (fun Z => twin Z _)) with (x < y); auto using less_decides.
    unfold if_less. destruct Rlt_dec; auto.
  Qed.

  Lemma by_equal : encloses X x -> encloses Y y -> twin Yes yes -> twin No no ->
    twin (choose both (equal X Y) (fun _ => Yes) (fun _ => No)) (if_equal x y yes no).
  Proof.
    intros. apply (choose_cases (fun Z => twin Z _)) with (x = y); auto using equal_decides.
    unfold if_equal. destruct Req_EM_T; auto.
  Qed.
End Branches.

(** Twins of functions take twins to twins. *)
Class has_twin (T : Type) := { twin_type : Type; twins : twin_type -> T -> Prop }.

#[export] Instance number_twin : has_twin R := { twins := encloses }.
#[export] Instance store_twin : has_twin store := { twins := eq }.
#[export] Instance record_twin T `{layout T} : has_twin T := { twins := outlines }.
#[export] Instance function_twin S T (s : has_twin S) (t : has_twin T) : has_twin (S -> T) :=
  { twin_type := @twin_type S s -> @twin_type T t;
    twins F f := forall X x, twins X x -> twins (F X) (f x) }.
