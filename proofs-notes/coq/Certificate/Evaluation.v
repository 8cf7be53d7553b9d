(** The envelope of a program, computed. This is [run] of Envelope/Syntax.v with each primitive's
    twin in its place. Outlined.v proves it right. *)
Require Import ZArith List.
From Truestep Require Import Stores.Formats Certificate.Numerals Certificate.Enclosure.
From Truestep Require Import Certificate.Twins Certificate.Sharing Certificate.Primitives.
From Truestep Require Import Envelope.Syntax.
Import ListNotations.

Definition exactly (x : dyadic) := point (mantissa x) (exponent x).
Definition natural (n : nat) := integer (Z.of_nat n).
Definition between (lo hi : enclosure) := Fields [lo; hi].

(** Outside these ranges nothing is honest, so that any value at all would be impossible. An operand
    that is certainly outside is therefore forgotten, which is always sound. *)
Definition only_if (test : enclosure -> enclosure -> bool) (A : outline) :=
  match A with Fields L => if test (field L 0) (field L 1) then A else Undecided | _ => A end.

Definition not_negative := given (only_if (fun _ hi => negb (below hi (integer 0)))).
Definition at_most_1 := given (only_if (fun lo _ => negb (below (integer 1) lo))).
Definition whole := given (only_if (fun lo hi => negb (below hi (Functions.ceiling lo)))).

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
      | Complement a => given complement $ (at_most_1 $ of_scalar a)
      | Times a b => given times $ of_scalar a $ of_scalar b
      | Over a b => given over $ of_scalar a $ of_scalar b
      | ScalarRoot a => given scalar_root $ of_scalar a
      | Correction beta t => given (correction (natural t)) $ (at_most_1 $ of_scalar beta)
      | Cancelling a => given cancelling $ of_scalar a
      | Addend a folded => given addend $ of_scalar a $ of_scalar folded
      | ScalarPower h gamma => given scalar_power $ of_scalar h $ (at_most_1 $ of_scalar gamma)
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
      | AddNorm v n =>
          given (add_norm (natural depth)) $ (not_negative $ of_program v)
            $ (not_negative $ of_program n)
      | Scale c a => given scale $ (given factor $ of_scalar c) $ of_program a
      | Square a => given square $ of_program a
      | Ema beta s z =>
          given ema $ (given weight $ (at_most_1 $ of_scalar beta)) $ of_program s $ of_program z
      | Max a b => given max $ of_program a $ of_program b
      | Root a => given root $ of_program a
      | Power h gamma =>
          given power $ (not_negative $ of_program h) $ (at_most_1 $ of_scalar gamma)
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
      | Whole a => given whole_numbers $ (whole $ of_program a)
      | Exp a => given exponential $ of_program a
      | Log a => given logarithm $ of_program a
      | Cos a => given cosine $ of_program a
      | Raise a b => given raise $ of_program a $ of_program b
      | WholePower n a => given (whole_power (natural n)) $ of_program a
      | Less a b => given less $ of_program a $ of_program b
      | AtMost a b => given at_most $ of_program a $ of_program b
      | Equal a b => given equal $ of_program a $ of_program b
      | Select condition yes no =>
          given select $ (whole $ (at_most_1 $ (not_negative $ of_program condition)))
            $ of_program yes $ of_program no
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
End Evaluation.
