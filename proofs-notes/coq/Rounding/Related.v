(** Two meanings of the kernels' operations, and a relation that every operation preserves. *)
Require Import ZArith.
From Truestep Require Import Base.Step Base.Slot.
From Truestep Require Base.Op.

Section Relation.
  Context {A B : Type} (rel : A -> B -> Prop).

  Definition preserved1 f f' := forall a a', rel a a' -> rel (f a) (f' a').
  Definition preserved2 f f' := forall a a', rel a a' -> preserved1 (f a) (f' a').
  Definition preserved3 f f' := forall a a', rel a a' -> preserved2 (f a) (f' a').
  Definition preserved4 f f' := forall a a', rel a a' -> preserved3 (f a) (f' a').

  (** The operations that a recipe may use. *)
  Record preserves (o : Op.operations A) (o' : Op.operations B) : Prop := {
    on_integer n : rel (Op.integer o n) (Op.integer o' n);
    on_neg : preserved1 (Op.neg o) (Op.neg o');
    on_add : preserved2 (Op.add o) (Op.add o');
    on_sub : preserved2 (Op.sub o) (Op.sub o');
    on_mul : preserved2 (Op.mul o) (Op.mul o');
    on_div : preserved2 (Op.div o) (Op.div o');
    on_fma : preserved3 (Op.fma o) (Op.fma o');
    on_sqrt : preserved1 (Op.sqrt o) (Op.sqrt o');
    on_if_less : preserved4 (Op.if_less o) (Op.if_less o') }.

  (** A body has two more. *)
  Definition preserves_all o o' :=
    preserves o o' /\ rel (Op.smallest_normal o) (Op.smallest_normal o') /\
    preserved2 (Op.power o) (Op.power o').

  Definition elements_related e e' := forall out, rel (get out e) (get out e').

  Notation at_field f a a' := (rel (f A a) (f B a')).

  Definition coefficients_related k k' :=
    at_field (@Op.unscale) k k' /\ at_field (@Op.decay) k k' /\ at_field (@Op.step) k k' /\
    at_field (@Op.keep) k k' /\ at_field (@Op.beta1) k k' /\ at_field (@Op.rest1) k k' /\
    at_field (@Op.beta2) k k' /\ at_field (@Op.rest2) k k' /\ at_field (@Op.root_scale) k k' /\
    at_field (@Op.eps_inside) k k' /\ at_field (@Op.eps_outside) k k' /\
    at_field (@Op.gamma) k k' /\ at_field (@Op.momentum) k k' /\ at_field (@Op.feed) k k' /\
    at_field (@Op.low) k k' /\ at_field (@Op.high) k k'.

  Definition settings_related s s' :=
    at_field (@lr) s s' /\ at_field (@beta1) s s' /\ at_field (@beta2) s s' /\
    at_field (@eps) s s' /\ at_field (@gamma) s s' /\ at_field (@weight_decay) s s' /\
    at_field (@momentum) s s' /\ at_field (@dampening) s s' /\ at_field (@lr_decay) s s' /\
    at_field (@low) s s' /\ at_field (@high) s s' /\ at_field (@grad_scale) s s' /\
    t_of s = t_of s' /\ horizon s = horizon s'.

  (** The loop of 1 - beta^t. *)
  Lemma on_correction o o' t : preserves o o' ->
    preserved1 (fun beta => Op.correction o beta t) (fun beta => Op.correction o' beta t).
  Proof.
    intros ops beta beta' betas. apply (on_sub _ _ ops); [apply ops |].
    generalize (Op.integer o 1) (Op.integer o' 1) (on_integer _ _ ops 1). revert beta beta' betas.
    pose proof (on_mul _ _ ops) as products. unfold preserved2, preserved1 in products.
    induction (Pos.of_nat t); cbn; auto.
  Qed.
End Relation.

(** Takes apart [coefficients_related], [settings_related] or [elements_related] of mapped records,
    and relates each pair of fields by [each]. *)
Ltac by_fields each :=
  lazymatch goal with
  | |- elements_related _ _ _ => intros []; each
  | |- coefficients_related _ _ _ => repeat apply conj; each
  | |- settings_related _ _ _ => repeat apply conj; [each .. | reflexivity | reflexivity]
  | |- _ => each
  end.
