(** The main traced bodies, by family and options. *)
Require Import List.
From Truestep Require Import Traced.Bodies Base.Lists.

(** Adamix's gamma. At [One], the families are Adam and AMSGrad themselves. *)
Inductive exponent := One | General | ThreeQuarters | Half | Quarter | Zero.

Inductive family :=
  | SgdBody | MomentumBody (nesterov : bool) | AdaGradBody | ScalarBody | RMSPropBody
  | AdamBody (p : exponent) | AMSGradBody (p : exponent).

(** With [l2], weight decay is added to the gradient. With [box], x is clipped. *)
Definition traced (f : family) (l2 box : bool) : Op.body :=
  let pick plain with_l2 with_box with_both : Op.body :=
    if box then (if l2 then with_both else with_box) else (if l2 then with_l2 else plain) in
  match f with
  | SgdBody => pick sgd sgd_l2 sgd_box sgd_l2_box
  | MomentumBody false => pick momentum momentum_l2 momentum_box momentum_l2_box
  | MomentumBody true =>
      pick momentum_nesterov momentum_nesterov_l2 momentum_nesterov_box momentum_nesterov_l2_box
  | AdaGradBody => pick adagrad adagrad_l2 adagrad_box adagrad_l2_box
  | ScalarBody => pick adagrad_scalar adagrad_scalar_l2 adagrad_scalar_box adagrad_scalar_l2_box
  | RMSPropBody => pick rmsprop rmsprop_l2 rmsprop_box rmsprop_l2_box
  | AdamBody One => pick adam adam_l2 adam_box adam_l2_box
  | AdamBody General => pick adamix adamix_l2 adamix_box adamix_l2_box
  | AdamBody ThreeQuarters =>
      pick adamix_three_quarters adamix_three_quarters_l2
           adamix_three_quarters_box adamix_three_quarters_l2_box
  | AdamBody Half => pick adamix_half adamix_half_l2 adamix_half_box adamix_half_l2_box
  | AdamBody Quarter =>
      pick adamix_quarter adamix_quarter_l2 adamix_quarter_box adamix_quarter_l2_box
  | AdamBody Zero => pick adamix_zero adamix_zero_l2 adamix_zero_box adamix_zero_l2_box
  | AMSGradBody One => pick amsgrad amsgrad_l2 amsgrad_box amsgrad_l2_box
  | AMSGradBody General => pick adamix_max adamix_max_l2 adamix_max_box adamix_max_l2_box
  | AMSGradBody ThreeQuarters =>
      pick adamix_max_three_quarters adamix_max_three_quarters_l2
           adamix_max_three_quarters_box adamix_max_three_quarters_l2_box
  | AMSGradBody Half =>
      pick adamix_max_half adamix_max_half_l2 adamix_max_half_box adamix_max_half_l2_box
  | AMSGradBody Quarter =>
      pick adamix_max_quarter adamix_max_quarter_l2 adamix_max_quarter_box adamix_max_quarter_l2_box
  | AMSGradBody Zero =>
      pick adamix_max_zero adamix_max_zero_l2 adamix_max_zero_box adamix_max_zero_l2_box
  end.

Lemma traced_is_listed f l2 box : In (traced f l2 box) all.
Proof. destruct f as [| [] | | | | [] | []], l2, box; cbv [traced]; member. Qed.
