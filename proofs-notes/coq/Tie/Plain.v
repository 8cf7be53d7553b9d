(** The reference's primitives, which the tracer prints branch by branch, in ordinary terms. *)
Require Import Reals Lra FunctionalExtensionality.
From Truestep Require Import Base.Power Base.RealOps Base.Formulas Traced.Exact.
From Truestep Require Base.Prim.
Open Scope R_scope.

Definition ratio : R -> R -> R -> R := Prim.ratio exact.
Definition sign : R -> R := Prim.sign exact.
Definition clamp : R -> R -> R -> R := Prim.clamp exact.

Definition plain_with (max : R -> R -> R) (root : R -> R) : Prim.primitives := {|
  Prim.Scalar := R; Prim.Factor := R; Prim.Weight := R; Prim.Value := R; Prim.Sum := R;
  Prim.one := 1; Prim.constant a := a; Prim.count := IZR;
  Prim.plus := Rplus; Prim.complement a := 1 - a; Prim.times := Rmult; Prim.over := Rdiv;
  Prim.scalar_root := sqrt; Prim.correction beta t := 1 - power beta (INR t);
  Prim.cancelling _ := 1; Prim.addend a _ := a;
  Prim.weight a := a; Prim.factor a := a; Prim.ratio_factor a := a; Prim.spread a := a;
  Prim.negate := Ropp; Prim.add := Rplus; Prim.mix := Rplus; Prim.add_norm := Rplus;
  Prim.scale := Rmult; Prim.square a := a * a; Prim.ema := average;
  Prim.max := max; Prim.root := root; Prim.power := power;
  Prim.ratio := ratio; Prim.sign := sign; Prim.clamp := clamp;
  Prim.begin_sum a := a; Prim.subtract := Rminus; Prim.subtract_decay := Rminus;
  Prim.end_sum a := a; Prim.keep a := a; Prim.store_param a := a |}.

Definition plain := plain_with Rmax sqrt.

Lemma max_is_Rmax : Prim.max exact = Rmax.
Proof. extensionality a. extensionality b. simpl. by_cases. Qed.

Lemma root_is_sqrt : Prim.root exact = sqrt.
Proof. extensionality a. simpl. each_branch; trivial. now rewrite sqrt_neg_0 by lra. Qed.

(** [exact] and [plain] give a template the same meaning. *)
Lemma in_plain_terms (template : Prim.template) : template exact = template plain.
Proof. unfold plain. now rewrite <- max_is_Rmax, <- root_is_sqrt. Qed.

Lemma ratio_is_quotient factor n h : h <> 0 \/ n = 0 -> ratio factor n h = factor * n / h.
Proof. intro defined. unfold ratio. simpl. each_branch; trivial; subst; lra. Qed.

Lemma clamp_is_clip x low high : low <= high -> clamp x low high = clip low high x.
Proof.
  intro ordered. unfold clamp, clip, Rmin. simpl. destruct (Rle_dec high x); by_cases.
Qed.
