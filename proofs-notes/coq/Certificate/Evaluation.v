(** The envelope of a program, computed. This is [run] of Envelope/Syntax.v with each primitive's
    twin in its place, and the result outlines the interval that the oracle allows. *)
Require Import Reals List.
From Truestep Require Import Formula.Words Formula.Meanings Envelope.Containment Stores.Formats.
From Truestep Require Import Stores.Held Certificate.Numerals Certificate.Enclosure.
From Truestep Require Import Certificate.Twins Certificate.Primitives Envelope.Syntax.
Import ListNotations.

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

  Fixpoint of_scalar (c : coefficient) : outline :=
    match c with
    | One => one
    | Setting n => constant (number_of n)
    | Count n => count (integer n)
    | Plus a b => plus (of_scalar a) (of_scalar b)
    | Complement a => complement (of_scalar a)
    | Times a b => times (of_scalar a) (of_scalar b)
    | Over a b => over (of_scalar a) (of_scalar b)
    | ScalarRoot a => scalar_root (of_scalar a)
    | Correction beta t => correction (natural t) (of_scalar beta)
    | Cancelling a => cancelling (of_scalar a)
    | Addend a folded => addend (of_scalar a) (of_scalar folded)
    | ScalarPower h gamma => scalar_power (of_scalar h) (of_scalar gamma)
    | Adopt a => adopt (evaluate a)
    end
  with evaluate (a : program) : outline :=
    match a with
    | Old slot => old slot
    | Gradient => g
    | Reduced k => reduced k
    | Spread c => spread (of_scalar c)
    | Negate a => negate (evaluate a)
    | Add a b => add (evaluate a) (evaluate b)
    | Mix a b => mix (evaluate a) (evaluate b)
    | AddNorm v n => add_norm (natural depth) (evaluate v) (evaluate n)
    | Scale c a => scale (factor (of_scalar c)) (evaluate a)
    | Square a => square (evaluate a)
    | Ema beta s z => ema (weight (of_scalar beta)) (evaluate s) (evaluate z)
    | Max a b => max (evaluate a) (evaluate b)
    | Root a => root (evaluate a)
    | Power h gamma => power (evaluate h) (of_scalar gamma)
    | Ratio c n h => ratio (ratio_factor (of_scalar c)) (evaluate n) (evaluate h)
    | Sign a => sign (evaluate a)
    | Clamp a low high => clamp (evaluate a) (constant (number_of low)) (constant (number_of high))
    | EndSum t => end_sum (of_terms t)
    | Keep a => used state (evaluate a)
    | StoreParam a => store_param param (evaluate a)
    | Bare n => spread (constant (number_of n))
    | Exact m e => between (number_of (Literal m e)) (number_of (Literal m e))
    | Rounded a => rounded (evaluate a)
    | Loosen k plain a => loosen (natural k) (natural plain) (evaluate a)
    | Abs a => abs (evaluate a)
    | Whole a => whole_numbers (evaluate a)
    | Exp a => exponential (evaluate a)
    | Log a => logarithm (evaluate a)
    | Cos a => cosine (evaluate a)
    | Raise a b => raise (evaluate a) (evaluate b)
    | WholePower n a => whole_power (natural n) (evaluate a)
    | Less a b => less (evaluate a) (evaluate b)
    | AtMost a b => at_most (evaluate a) (evaluate b)
    | Equal a b => equal (evaluate a) (evaluate b)
    | Select condition yes no => select (evaluate condition) (evaluate yes) (evaluate no)
    | Either a b => either (evaluate a) (evaluate b)
    | EndLongSum k t => end_long_sum (natural k) (of_terms t)
    | Sum k terms => sum (natural k) (of_summands terms)
    | Multiply k c f =>
        let scalar := product_factor (natural k) (of_scalar c) in
        product (of_factors f scalar) scalar
    end
  with of_terms (t : terms) : outline :=
    match t with
    | BeginSum first => begin_sum (evaluate first)
    | Subtract t a => subtract (of_terms t) (evaluate a)
    | SubtractDecay t a => subtract_decay (of_terms t) (evaluate a)
    end
  with of_summands (terms : summands) : outline :=
    match terms with
    | NoTerm => no_terms
    | Term terms a => add_term (of_summands terms) (evaluate a)
    | SizeOnly terms a => add_size (of_summands terms) (evaluate a)
    end
  with of_factors (f : factors) (scalar : outline) : outline :=
    match f with
    | NoFactor => first_factor scalar
    | By how f divides a => next_factor how divides (of_factors f scalar) (evaluate a)
    end.

  Context (old' reduced' : nat -> interval) (g' : interval).
  Context (slots : forall k, outlines (old k) (old' k)) (gradient : outlines g g').
  Context (sums : forall k, outlines (reduced k) (reduced' k)).

  Notation held := (held_in param state false).
  Notation allowed f := (f (envelope held depth) (envelope_extras held depth) s old' g' reduced').

  Lemma number_encloses n : encloses (number_of n) (number_in s n).
  Proof. destruct n; apply point_encloses. Qed.

  (** The lemma of the twin at the head of the goal, which leaves its arguments. *)
  Ltac by_primitive :=
    lazymatch goal with |- outlines ?A _ =>
      let F := head_of A in
      lazymatch type of F with @twin_type ?T ?kind =>
        let rule := fresh in
        eassert (rule : @twins T kind F _) by typeclasses eauto with twins;
        apply rule; clear rule
      end
    end.

  Ltac by_twins :=
    lazymatch goal with
    | |- encloses (number_of ?n) _ => exact (number_encloses n)
    | |- encloses (natural _) _ => apply natural_encloses
    | |- encloses (integer _) _ => apply integer_encloses
    | |- outlines (between _ _) _ => apply between_outlines; [by_twins ..]
    | |- _ = _ => reflexivity
    | known : outlines ?A _ |- outlines ?A _ => exact known
    | known : forall k, outlines (?A k) _ |- outlines (?A _) _ => apply known
    | known : forall F _, _ -> outlines (?A F) _ |- outlines (?A _) _ => apply known; [by_twins]
    | _ => by_primitive; cbn [twins number_twin store_twin record_twin]; [by_twins ..]
    end.

  Lemma all_outlined :
    (forall c, @outlines scalar _ (of_scalar c) (allowed compute c)) /\
    (forall a, @outlines interval _ (evaluate a) (allowed run a)) /\
    (forall t, @outlines Intervals.sum _ (of_terms t) (allowed collect t)) /\
    (forall t, @outlines running_sum _ (of_summands t) (allowed add_up t)) /\
    (forall f F (scalar : Intervals.factor), outlines F scalar ->
       @outlines running_factors _ (of_factors f F) (allowed multiply f scalar)).
  Proof.
    apply syntax_induction; intros; try destruct how, divides;
      cbn - [outlines number_in]; by_twins.
  Qed.

  Lemma evaluate_outlines a : @outlines interval _ (evaluate a) (allowed run a).
  Proof. apply all_outlined. Qed.
End Evaluation.
