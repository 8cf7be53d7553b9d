(** The envelope of a program, computed. This is [run] of Envelope/Syntax.v with each primitive's
    twin in its place, and the result outlines the interval that the oracle allows. *)
Require Import Reals List.
From Truestep Require Import Formula.Words Formula.Meanings Envelope.Containment Stores.Formats.
From Truestep Require Import Stores.Held Certificate.Numerals Certificate.Enclosure.
From Truestep Require Import Certificate.Twins Certificate.Sharing Certificate.Primitives.
From Truestep Require Import Envelope.Syntax.
Import ListNotations.

Local Infix "$" := applied (at level 50, left associativity).

Definition exactly (x : dyadic) := point (mantissa x) (exponent x).
Definition natural (n : nat) := integer (Z.of_nat n).
Definition between (lo hi : enclosure) := Fields [lo; hi].

Lemma exactly_encloses x : encloses (exactly x) x.
Proof. apply point_encloses. Qed.

Lemma natural_encloses n : encloses (natural n) (INR n).
Proof. rewrite INR_IZR_INZ. apply integer_encloses. Qed.

Lemma between_outlines Lo lo Hi hi :
  encloses Lo lo -> encloses Hi hi -> outlines (between Lo Hi) (Between lo hi).
Proof. intros. refine (@by_fields interval _ [Lo; Hi] [lo; hi] _). auto. Qed.

Section Evaluation.
  Context (param state : store) (depth : nat) (s : nat -> dyadic).
  Context (old : nat -> outline) (g : outline) (reduced : nat -> outline).

  Definition number_of (n : number) :=
    exactly match n with Named k => s k | Literal m e => Dyadic m e end.

  Definition next_factor (how : Extra.role) (divides : bool) :=
    match how with
    | Extra.Plain => if divides then add_divisor else add_factor
    | Extra.Split => if divides then add_root_divisor else add_root
    | Extra.Under => if divides then add_radicand_divisor else add_radicand
    end.

  Fixpoint of_scalar (c : coefficient) (known : memory) : outline * memory :=
    once (inl c)
      match c with
      | One => given one
      | Setting n => given (constant (number_of n))
      | Count n => given (count (integer n))
      | Plus a b => given plus $ of_scalar a $ of_scalar b
      | Complement a => given complement $ of_scalar a
      | Times a b => given times $ of_scalar a $ of_scalar b
      | Over a b => given over $ of_scalar a $ of_scalar b
      | ScalarRoot a => given scalar_root $ of_scalar a
      | Correction beta t => given (correction (natural t)) $ of_scalar beta
      | Cancelling a => given cancelling $ of_scalar a
      | Addend a folded => given addend $ of_scalar a $ of_scalar folded
      | ScalarPower h gamma => given scalar_power $ of_scalar h $ of_scalar gamma
      | Adopt a => given adopt $ of_program a
      end known
  with of_program (a : program) (known : memory) : outline * memory :=
    once (inr a)
      match a with
      | Old slot => given (old slot)
      | Gradient => given g
      | Reduced k => given (reduced k)
      | Spread c => given spread $ of_scalar c
      | Negate a => given negate $ of_program a
      | Add a b => given add $ of_program a $ of_program b
      | Mix a b => given mix $ of_program a $ of_program b
      | AddNorm v n => given (add_norm (natural depth)) $ of_program v $ of_program n
      | Scale c a => given scale $ (given factor $ of_scalar c) $ of_program a
      | Square a => given square $ of_program a
      | Ema beta s z => given ema $ (given weight $ of_scalar beta) $ of_program s $ of_program z
      | Max a b => given max $ of_program a $ of_program b
      | Root a => given root $ of_program a
      | Power h gamma => given power $ of_program h $ of_scalar gamma
      | Ratio c n h =>
          given ratio $ (given ratio_factor $ of_scalar c) $ of_program n $ of_program h
      | Sign a => given sign $ of_program a
      | Clamp a low high =>
          given clamp $ of_program a $ given (constant (number_of low))
            $ given (constant (number_of high))
      | EndSum t => given end_sum $ of_terms t
      | Keep a => given (used state) $ of_program a
      | StoreParam a => given (store_param param) $ of_program a
      | Bare n => given (spread (constant (number_of n)))
      | Exact m e => given (between (number_of (Literal m e)) (number_of (Literal m e)))
      | Rounded a => given rounded $ of_program a
      | Loosen k plain a => given (loosen (natural k) (natural plain)) $ of_program a
      | Abs a => given abs $ of_program a
      | Whole a => given whole_numbers $ of_program a
      | Exp a => given exponential $ of_program a
      | Log a => given logarithm $ of_program a
      | Cos a => given cosine $ of_program a
      | Raise a b => given raise $ of_program a $ of_program b
      | WholePower n a => given (whole_power (natural n)) $ of_program a
      | Less a b => given less $ of_program a $ of_program b
      | AtMost a b => given at_most $ of_program a $ of_program b
      | Equal a b => given equal $ of_program a $ of_program b
      | Select condition yes no =>
          given select $ of_program condition $ of_program yes $ of_program no
      | Either a b => given either $ of_program a $ of_program b
      | EndLongSum k t => given (end_long_sum (natural k)) $ of_terms t
      | Sum k terms => given (sum (natural k)) $ of_summands terms
      | Multiply k c f =>
          let scalar := given (product_factor (natural k)) $ of_scalar c in
          given product $ of_factors f scalar $ scalar
      end known
  with of_terms (t : terms) : computation outline :=
    match t with
    | BeginSum first => given begin_sum $ of_program first
    | Subtract t a => given subtract $ of_terms t $ of_program a
    | SubtractDecay t a => given subtract_decay $ of_terms t $ of_program a
    end
  with of_summands (terms : summands) : computation outline :=
    match terms with
    | NoTerm => given no_terms
    | Term terms a => given add_term $ of_summands terms $ of_program a
    | SizeOnly terms a => given add_size $ of_summands terms $ of_program a
    end
  with of_factors (f : factors) (scalar : computation outline) : computation outline :=
    match f with
    | NoFactor => given first_factor $ scalar
    | By how f divides a => given (next_factor how divides) $ of_factors f scalar $ of_program a
    end.

  Definition evaluate (a : program) := fst (of_program a []).

  Context (old' reduced' : nat -> interval) (g' : interval).
  Context (slots : forall k, outlines (old k) (old' k)) (gradient : outlines g g').
  Context (sums : forall k, outlines (reduced k) (reduced' k)).

  Notation held := (held_in param state false).
  Notation allowed f := (f (envelope held depth) (envelope_extras held depth) s old' g' reduced').

  Lemma number_encloses n : encloses (number_of n) (number_in s n).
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
    | |- @gives _ ?to (?F $ ?X) (?f ?x) =>
        let from := domain f in apply (by_application from to F f X x); [by_twins ..]
    | |- @gives ?T ?kind (given ?X) ?x =>
        refine (given_yields _ X _ (_ : @twins T kind X x)); [by_twins]
    | |- twins (number_of ?n) _ => exact (number_encloses n)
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
    (forall c, @gives scalar _ (of_scalar c) (allowed compute c)) /\
    (forall a, @gives interval _ (of_program a) (allowed run a)) /\
    (forall t, @gives Intervals.sum _ (of_terms t) (allowed collect t)) /\
    (forall t, @gives running_sum _ (of_summands t) (allowed add_up t)) /\
    (forall f F (scalar : Intervals.factor), gives F scalar ->
       @gives running_factors _ (of_factors f F) (allowed multiply f scalar)).
  Proof.
    apply syntax_induction; intros; try destruct how, divides.
    all: cbv beta iota delta [of_scalar of_program of_terms of_summands of_factors];
      fold of_scalar of_program of_terms of_summands of_factors.
    all: try lazymatch goal with
             | |- gives (fun known => once (inl ?c) ?C known) _ => apply (scalar_once c C)
             | |- gives (fun known => once (inr ?a) ?C known) _ => apply (program_once a C)
             end.
    all: cbn [compute run collect add_up multiply];
      fold (allowed compute) (allowed run) (allowed collect) (allowed add_up) (allowed multiply).
    all: cbn - [number_in number_of]; by_twins.
  Qed.

  Lemma evaluate_outlines a : @outlines interval _ (evaluate a) (allowed run a).
  Proof. now apply (proj1 (proj2 all_outlined) a []). Qed.
End Evaluation.
