(** One of the cases that the C++ tells apart before it does any arithmetic: a dialect with its
    options, its schedules, and which of its settings are zero. *)
Require Import Reals.
From Truestep Require Import Base.Step.
From Truestep Require Base.Op Base.Prim.

Record rule := Rule {
  (** The settings for which the C++ may take this case. *)
  applies : settings R -> Prop;
  recipe : Op.recipe;
  body : Op.body;
  template : Prim.template;
  (** AdaGrad-Scalar has a reduce phase, which adds |g|^2 to v before the body runs. *)
  reduction : option Prim.norm_term;
  (** Adamix at gamma = 0 does not need v, and its kernel may do without it. *)
  keeps_v : bool }.
