(** A traced body or recipe does nothing to its numbers but apply the operations. So a relation
    that each operation preserves passes from its inputs to its outputs. The proof runs it on
    related pairs: by computation, that is the two runs side by side. That computation is left
    to [Qed], by [exact_no_check], so that it is done only once. *)
Require Import List.
From Truestep Require Import Base.Step Base.Slot Base.Rule Base.Lists Rounding.Related.
From Truestep Require Base.Op Traced.Bodies Traced.Rules.

Lemma body_is_listed : forall r, In r Rules.all -> In (body r) Bodies.all.
Proof.
  assert (rest : Forall (fun b => In b Bodies.all) Bodies.all) by now apply Forall_forall.
  repeat (pose proof (Forall_inv rest); apply Forall_inv_tail in rest). cbv beta in *.
  apply Forall_forall. each_item.
  all: lazymatch goal with |- In (body ?r) _ => lazymatch eval red in r with Rule _ _ ?b _ _ _ =>
    lazymatch goal with known : In b _ |- _ => exact_no_check known end end end.
Qed.

Section Relation.
  Context {A B : Type} (rel : A -> B -> Prop) (o : Op.operations A) (o' : Op.operations B).
  Hypothesis ops : preserves rel o o'.

  Record pair := Pair { one : A; other : B; tie : rel one other }.

  Let lift1 {f f'} (on : preserved1 rel f f') a := Pair _ _ (on _ _ (tie a)).
  Let lift2 {f f'} (on : preserved2 rel f f') a := lift1 (on _ _ (tie a)).
  Let lift3 {f f'} (on : preserved3 rel f f') a := lift2 (on _ _ (tie a)).
  Let lift4 {f f'} (on : preserved4 rel f f') a := lift3 (on _ _ (tie a)).

  Let pairs smallest pow : Op.operations pair := {|
    Op.integer n := Pair _ _ (on_integer _ _ _ ops n);
    Op.smallest_normal := smallest;
    Op.neg := lift1 (on_neg _ _ _ ops);
    Op.add := lift2 (on_add _ _ _ ops);
    Op.sub := lift2 (on_sub _ _ _ ops);
    Op.mul := lift2 (on_mul _ _ _ ops);
    Op.div := lift2 (on_div _ _ _ ops);
    Op.fma := lift3 (on_fma _ _ _ ops);
    Op.sqrt := lift1 (on_sqrt _ _ _ ops);
    Op.if_less := lift4 (on_if_less _ _ _ ops);
    Op.power := pow |}.

  Lemma paired_elements e : elements_related rel (map_element one e) (map_element other e).
  Proof. by_fields ltac:(apply tie). Qed.

  Lemma paired_coefficients k :
    coefficients_related rel (Op.map_coefficients one k) (Op.map_coefficients other k).
  Proof. by_fields ltac:(apply tie). Qed.

  (** [record] applied to a pair for each conjunct of [ties]. *)
  Ltac pair_up record ties :=
    lazymatch type of ties with
    | rel _ _ /\ _ => pair_up (record (Pair _ _ (proj1 ties))) (proj2 ties)
    | rel _ _ => constr:(record (Pair _ _ ties))
    | _ => record
    end.

  Lemma listed_bodies_related b k k' e e' g g' :
    In b Bodies.all -> rel (Op.smallest_normal o) (Op.smallest_normal o') ->
    preserved2 rel (Op.power o) (Op.power o') ->
    coefficients_related rel k k' -> elements_related rel e e' -> rel g g' ->
    elements_related rel (b A o k e g) (b B o' k' e' g').
  Proof.
    intros listed smallest powers coefficients elements gradients. red in coefficients.
    let paired := pair_up (@Op.Coefficients pair) coefficients in pose (K := paired).
    pose (at_ out := Pair _ _ (elements out)).
    pose (E := Element (at_ X) (at_ M) (at_ V) (at_ Vmax) (at_ Buffer) (at_ Mean)).
    pose (P := pairs (Pair _ _ smallest) (lift2 powers)). pose (G := Pair _ _ gradients).
    revert b listed. apply Forall_forall. each_item.
    all: lazymatch goal with |- _ (?b _ _ _ _ _) _ =>
      exact_no_check (paired_elements (b pair P K E G)) end.
  Qed.

  (** The loop of [Op.correction] does not compute at an unknown t, so a paired one replaces it. *)
  Ltac run_recipe r P S correction :=
    lazymatch eval hnf in r with Rule _ ?r _ _ _ _ =>
      lazymatch eval cbv beta delta [r] in (r pair P S) with
      | context [Op.correction] =>
          let trace := eval cbv beta delta [r] in (r pair P S) in
          lazymatch eval pattern (Op.correction P) in trace with ?f _ => uconstr:(f correction) end
      | _ => uconstr:(r pair P S)
      end
    end.

  Lemma recipes_related r s s' :
    In r Rules.all -> settings_related rel s s' ->
    coefficients_related rel (recipe r A o s) (recipe r B o' s').
  Proof.
    intros listed settings.
    destruct s as [? ? ? ? ? ? ? ? ? ? ? ? t T], s' as [? ? ? ? ? ? ? ? ? ? ? ? t' T'].
    assert (t' = t /\ T' = T) as [-> ->] by (split; symmetry; apply settings).
    lazymatch type of settings with _ ?a ?a' => set (s := a) in *; set (s' := a') in * end.
    red in settings.
    let paired := pair_up (@Settings pair) settings in pose (S := paired t T).
    pose (correction beta t := lift1 (on_correction _ _ _ t ops) beta).
    pose (P := pairs (Step.lr S) (fun h _ => h)).
    revert r listed. apply Forall_forall. each_item.
    all: lazymatch goal with |- _ (recipe ?r _ _ _) _ =>
      let run := run_recipe r P S correction in exact_no_check (paired_coefficients run) end.
  Qed.
End Relation.

Lemma bodies_related {A B} (rel : A -> B -> Prop) o o' b k k' e e' g g' :
  In b Bodies.all -> preserves_all rel o o' ->
  coefficients_related rel k k' -> elements_related rel e e' -> rel g g' ->
  elements_related rel (b A o k e g) (b B o' k' e' g').
Proof. intros listed (ops & smallest & powers). now apply listed_bodies_related. Qed.

(** A whole kernel: the recipe in a wide format, the cast, and the body in a narrow one. *)
Definition kernel (r : rule) {W T} wide (cast : W -> T) narrow s e g :=
  body r T narrow (Op.map_coefficients cast (recipe r W wide s)) e g.

Lemma kernels_related {W W' T T'} (wide_rel : W -> W' -> Prop) (rel : T -> T' -> Prop)
    r wide wide' cast cast' narrow narrow' s s' e e' g g' :
  In r Rules.all -> preserves wide_rel wide wide' -> preserves_all rel narrow narrow' ->
  (forall a a', wide_rel a a' -> rel (cast a) (cast' a')) ->
  settings_related wide_rel s s' -> elements_related rel e e' -> rel g g' ->
  elements_related rel (kernel r wide cast narrow s e g) (kernel r wide' cast' narrow' s' e' g').
Proof.
  intros listed wide_ops ops casts settings elements gradients.
  apply bodies_related; auto using body_is_listed.
  pose proof (recipes_related _ _ _ wide_ops r s s' listed settings) as coefficients.
  by_fields ltac:(apply casts, coefficients).
Qed.
