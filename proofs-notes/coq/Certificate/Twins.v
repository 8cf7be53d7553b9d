(** A twin of a traced term computes with enclosures where the term has real numbers. The tactic
    [derive] reads the term, and writes both its twin and the proof that it is one. *)
Require Import Reals List.
From Flocq Require Import Core.
From Truestep Require Import Base.Power Formula.Words Stores.Formats.
From Truestep Require Import Certificate.Enclosure Certificate.Functions Certificate.Elementary.
Import ListNotations.
Local Open Scope R_scope.

(** * The oracle's records
    Each is some numbers, or "anything". [Undecided] is the twin's own ignorance of which it is. *)
Class layout (T : Type) := { build : (nat -> R) -> T; anything : T }.

Local Open Scope nat_scope.
#[export] Instance interval_layout : layout interval :=
  { build x := Between (x 0) (x 1); anything := Anything }.
#[export] Instance scalar_layout : layout scalar :=
  { build x := Product (x 0) (x 1) (x 2) (x 3); anything := AnyScalar }.
#[export] Instance factor_layout : layout factor :=
  { build x := Factor (x 0) (x 1) (x 2) (x 3) (x 4); anything := AnyFactor }.
#[export] Instance weight_layout : layout weight :=
  { build x := Weight (x 0) (x 1) (x 2) (x 3); anything := AnyWeight }.
#[export] Instance sum_layout : layout sum :=
  { build x := Terms (x 0) (x 1) (x 2) (x 3); anything := AnySum }.
#[export] Instance summands_layout : layout running_sum :=
  { build x := Summands (x 0) (x 1) (x 2) (x 3) (x 4); anything := AnySummands }.
#[export] Instance factors_layout : layout running_factors :=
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
  match A, B with Fields L, Fields M => Fields (hulls L M) | Any, Any => Any | _, _ => Undecided end.

Lemma hulls_enclose L M k x :
  encloses (field L k) x \/ encloses (field M k) x -> encloses (field (hulls L M) k) x.
Proof.
  revert M k. induction L as [| X L rest]; intros [| Y M] [| k]; try easy;
    [apply hull_encloses | exact (rest M k)].
Qed.

Definition open A (known : list enclosure -> outline) (any : unit -> outline) :=
  match A with Fields L => known L | Any => any tt | Undecided => Undecided end.

Definition bind {A B} (X : A) (F : A -> B) := F X.

(** * One rule for each construct *)
Section Rules.
  Context {T : Type} {laid_out : layout T}.

  Lemma merge_outlines A B (a : T) : outlines A a \/ outlines B a -> outlines (merge A B) a.
  Proof.
    destruct A, B; try easy; [| simpl; tauto].
    intros [(x & -> & ?) | (x & -> & ?)]; exists x; (split; [easy |]); intro; auto using hulls_enclose.
  Qed.

  Lemma by_fields L l : Forall2 encloses L l -> outlines (Fields L) (build (fun k => nth k l 0)).
  Proof.
    intro each. eexists. split; [reflexivity |].
    induction each as [| ? ? ? ? ? ? rest]; intros []; try easy. apply rest.
  Qed.

  Lemma by_cases_of {S} `{layout S} (f : S -> T) A a known any :
    outlines A a -> (forall L x, all_enclosed L x -> outlines (known L) (f (build x))) ->
    outlines any (f anything) -> outlines (open A known (fun _ => any)) (f a).
  Proof. destruct A; [intros (x & -> & ?) | intros -> |]; simpl; auto. Qed.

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

(** Coq reads a hexadecimal numeral as a fraction, which it multiplies or divides by a power. *)
Definition fraction (q : QArith_base.Q) :=
  let (n, d) := q in
  let k := Z.log2 (Zpos d) in
  if (Zpos d =? Z.shiftl 1 k)%Z then point n (- k) else div (integer n) (integer (Zpos d)).

Lemma fraction_encloses q : encloses (fraction q) (Q2R q).
Proof.
  destruct q as [n d]. unfold fraction, Q2R. cbn [QArith_base.Qnum QArith_base.Qden].
  destruct (Z.eqb_spec (Zpos d) (Z.shiftl 1 (Z.log2 (Zpos d)))) as [power |].
  - rewrite power at 2. rewrite Z.shiftl_1_l, (IZR_Zpower radix2), <- bpow_opp by apply Z.log2_nonneg.
    apply point_encloses.
  - apply div_encloses; apply integer_encloses.
Qed.

Lemma times_power k : twins1 (scaled (Zpos k)) (fun x => x * IZR (Z.pow_pos 2 k)).
Proof. apply (scaled_encloses (Zpos k)). Qed.

Lemma over_power k : twins1 (scaled (Zneg k)) (fun x => x / IZR (Z.pow_pos 2 k)).
Proof. apply (scaled_encloses (Zneg k)). Qed.

(** * The tactic *)
Ltac head_of term := lazymatch term with ?f _ => head_of f | _ => term end.

Ltac arguments term later :=
  lazymatch term with ?f ?x => arguments f (@cons R x later) | _ => later end.

Ltac unary rule x := refine (rule _ x _).
Ltac binary rule x y := refine (rule _ x _ y _ _).

Ltac by_operation term :=
  lazymatch term with
  | IZR (Zceil ?x) => unary ceiling_encloses x
  | IZR (Ztrunc ?x) => unary truncate_encloses x
  | IZR ?n => exact (integer_encloses n)
  | Q2R ?q => exact (fraction_encloses q)
  | ?x * IZR (Z.pow_pos 2 ?k) => unary (times_power k) x
  | ?x / IZR (Z.pow_pos 2 ?k) => unary (over_power k) x
  | ?x + ?y => binary add_encloses x y
  | ?x - ?y => binary sub_encloses x y
  | ?x * ?y => binary mul_encloses x y
  | ?x / ?y => binary div_encloses x y
  | - ?x => unary neg_encloses x
  | Rmax ?x ?y => binary max_encloses x y
  | Rmin ?x ?y => binary min_encloses x y
  | Rabs ?x => unary abs_encloses x
  | sqrt ?x => unary root_encloses x
  | exp ?x => unary exponential_encloses x
  | ln ?x => unary logarithm_encloses x
  | cos ?x => unary cosine_encloses x
  | power ?x ?y => binary whole_power_encloses x y
  | binade ?x => unary leading_bit_encloses x
  | round _ _ _ ?x => unary to_double_encloses x
  | ?fields ?k =>
      lazymatch goal with
      | known : all_enclosed _ fields |- _ => exact (known k)
      | _ => let name := head_of term in cbv beta delta [name]
      end
  | _ => lazymatch goal with known : encloses _ term |- _ => exact known end
  end.

Ltac by_record term :=
  lazymatch term with
  | match ?a with _ => _ end => by_match term a
  | _ =>
      lazymatch head_of term with
      | match ?s with _ => _ end =>
          lazymatch eval pattern s in term with ?y _ => eapply (by_store y s) end; cbv beta iota
      | ?name =>
          tryif is_var name then lazymatch goal with known : outlines _ term |- _ => exact known end
          else tryif is_const name then cbv beta delta [name]
          else lazymatch arguments term (@nil R) with
               | [] => exact (eq_refl term : outlines Any term)
               | ?numbers =>
                   let T := type of term in
                   refine (@by_fields T _ _ numbers _);
                   repeat first [refine (Forall2_nil _) | refine (Forall2_cons _ _ _ _)]
               end
      end
  end
with by_match term a :=
  lazymatch goal with known : @outlines _ ?layout ?A a |- _ =>
    lazymatch eval pattern a in term with ?f _ =>
      refine (by_cases_of f A a (fun L => _) _ known _ _); [intros ? ? ? |];
      cbv beta iota delta [build anything layout]
    end
  end.

Ltac derive_one :=
  lazymatch goal with |- ?twin _ ?term =>
    let by_test rule :=
      lazymatch twin with
      | encloses => constr:(rule _ _ twin hull hull_encloses)
      | _ => constr:(rule _ _ twin merge merge_outlines)
      end in
    lazymatch term with
    | let r : ?T := ?x in @?f r =>
        let first := lazymatch T with R => encloses | _ => constr:(@outlines T _) end in
        refine (by_let first twin x f _ (fun R => _) _ _); [| intros ? ? ?; cbv beta]
    | if_less ?x ?y ?yes ?no =>
        let rule := by_test @by_less in refine (rule x y yes no _ _ _ _ _ _ _ _)
    | if_equal ?x ?y ?yes ?no =>
        let rule := by_test @by_equal in refine (rule x y yes no _ _ _ _ _ _ _ _)
    | _ => lazymatch twin with encloses => by_operation term | _ => by_record term end
    end
  end.

Ltac derive_all := derive_one; [derive_all ..].

(** Twins of functions take twins to twins. *)
Class has_twin (T : Type) := { twin_type : Type; twins : twin_type -> T -> Prop }.

#[export] Instance number_twin : has_twin R := { twins := encloses }.
#[export] Instance store_twin : has_twin store := { twins := eq }.
#[export] Instance record_twin T `{layout T} : has_twin T := { twins := outlines }.
#[export] Instance function_twin S T (s : has_twin S) (t : has_twin T) : has_twin (S -> T) :=
  { twin_type := @twin_type S s -> @twin_type T t;
    twins F f := forall X x, twins X x -> twins (F X) (f x) }.

(** [twins F f], for an F whose type is not yet known. *)
Notation twin F f :=
  ltac:(let T := type of f in let kind := constr:(_ : has_twin T) in exact (@twins T kind F f))
  (only parsing).

Ltac derive :=
  lazymatch goal with |- twins ?F _ => subst F end;
  cbv beta iota delta [twins twin_type number_twin store_twin record_twin function_twin];
  intros; subst; derive_all.
