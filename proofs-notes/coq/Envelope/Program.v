(** Programs over the template's primitives, as syntax, so that there is something to do induction
    on. Every traced template is one. *)
Require Import Reals List.
From Truestep Require Import Base.Step Base.Slot.
From Truestep Require Base.Prim Traced.Templates.

(** The settings that are not negative. The ends of the box appear only in [Clamp]. *)
Inductive setting := Lr | Beta1 | Beta2 | Eps | Gamma | Decay | Momentum | Dampening | LrDecay.

Definition read {T} (s : settings T) (name : setting) :=
  match name with
  | Lr => lr s | Beta1 => beta1 s | Beta2 => beta2 s | Eps => eps s | Gamma => gamma s
  | Decay => weight_decay s | Momentum => momentum s | Dampening => dampening s
  | LrDecay => lr_decay s
  end.

Inductive coefficient :=
| One | Setting (name : setting) | Count (n : Z)
| Plus (a b : coefficient) | Complement (a : coefficient)
| Times (a b : coefficient) | Over (a b : coefficient) | ScalarRoot (a : coefficient)
| Correction (beta : coefficient) (t : nat) | Cancelling (a : coefficient)
| Addend (a folded : coefficient).

Inductive program :=
| Old (i : slot) | Gradient | Norm2 | Spread (c : coefficient)
| Negate (a : program) | Add (a b : program) | Mix (a b : program) | AddNorm (v norm2 : program)
| Scale (c : coefficient) (a : program) | Square (a : program)
| Ema (beta : coefficient) (s z : program) | Max (a b : program) | Root (a : program)
| Power (h : program) (gamma : coefficient) | Ratio (c : coefficient) (n h : program)
| Sign (a : program) | Clamp (a : program) | EndSum (t : terms)
| Keep (a : program) | StoreParam (a : program)
with terms :=
| BeginSum (first : program) | Subtract (t : terms) (a : program)
| SubtractDecay (t : terms) (a : program).

Scheme program_induction := Induction for program Sort Prop
  with terms_induction := Induction for terms Sort Prop.

Section Meaning.
  Context (p : Prim.primitives) (s : settings (Prim.Scalar p)).
  Context (e : element (Prim.Value p)) (g norm2 : Prim.Value p).

  Fixpoint compute (c : coefficient) : Prim.Scalar p :=
    match c with
    | One => Prim.one p
    | Setting name => read s name
    | Count n => Prim.count p n
    | Plus a b => Prim.plus p (compute a) (compute b)
    | Complement a => Prim.complement p (compute a)
    | Times a b => Prim.times p (compute a) (compute b)
    | Over a b => Prim.over p (compute a) (compute b)
    | ScalarRoot a => Prim.scalar_root p (compute a)
    | Correction beta t => Prim.correction p (compute beta) t
    | Cancelling a => Prim.cancelling p (compute a)
    | Addend a folded => Prim.addend p (compute a) (compute folded)
    end.

  Fixpoint run (a : program) : Prim.Value p :=
    match a with
    | Old i => get i e
    | Gradient => g
    | Norm2 => norm2
    | Spread c => Prim.spread p (compute c)
    | Negate a => Prim.negate p (run a)
    | Add a b => Prim.add p (run a) (run b)
    | Mix a b => Prim.mix p (run a) (run b)
    | AddNorm v n => Prim.add_norm p (run v) (run n)
    | Scale c a => Prim.scale p (Prim.factor p (compute c)) (run a)
    | Square a => Prim.square p (run a)
    | Ema beta s z => Prim.ema p (Prim.weight p (compute beta)) (run s) (run z)
    | Max a b => Prim.max p (run a) (run b)
    | Root a => Prim.root p (run a)
    | Power h gamma => Prim.power p (run h) (compute gamma)
    | Ratio c n h => Prim.ratio p (Prim.ratio_factor p (compute c)) (run n) (run h)
    | Sign a => Prim.sign p (run a)
    | Clamp a => Prim.clamp p (run a) (low s) (high s)
    | EndSum t => Prim.end_sum p (collect t)
    | Keep a => Prim.keep p (run a)
    | StoreParam a => Prim.store_param p (run a)
    end
  with collect (t : terms) : Prim.Sum p :=
    match t with
    | BeginSum first => Prim.begin_sum p (run first)
    | Subtract t a => Prim.subtract p (collect t) (run a)
    | SubtractDecay t a => Prim.subtract_decay p (collect t) (run a)
    end.
End Meaning.

(** What the syntax has no word for becomes [One], and [templates_are_programs] would then fail. *)
Definition syntax : Prim.primitives :=
  Prim.Build_primitives coefficient coefficient coefficient
    One (fun _ => One) Count Plus Complement Times Over ScalarRoot Correction Cancelling Addend
    (fun c => c) (fun c => c) (fun c => c)
    program terms Spread Negate Add Mix AddNorm Scale Square Ema Max Root Power Ratio Sign
    (fun a _ _ => Clamp a) BeginSum Subtract SubtractDecay EndSum Keep StoreParam.

Definition programs_of (rule : Prim.template) (t horizon : nat) : element program :=
  let names :=
    Settings (Setting Lr) (Setting Beta1) (Setting Beta2) (Setting Eps) (Setting Gamma)
      (Setting Decay) (Setting Momentum) (Setting Dampening) (Setting LrDecay)
      One One One t horizon in
  Prim.after (rule syntax names (tabulate Old) Gradient Norm2).

Lemma templates_are_programs rule p s e g norm2 i :
  In rule Templates.all ->
  get i (Prim.after (rule p s e g norm2)) =
  run p s e g norm2 (get i (programs_of rule (t_of s) (horizon s))).
Proof.
  intro listed.
  enough (Prim.after (rule p s e g norm2) =
          map_element (run p s e g norm2) (programs_of rule (t_of s) (horizon s))) as ->
    by now destruct i.
  revert rule listed. apply map_ext_in_iff.
  lazymatch goal with |- ?all = _ => exact_no_check (eq_refl all) end.
Qed.
