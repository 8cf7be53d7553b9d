(** A program is a tree, in which a register that is read twice appears twice. The copies multiply,
    so an evaluation keeps a list of the parts that it has done. *)
Require Import ZArith List.
From Truestep Require Import Envelope.Syntax Certificate.Twins.

(** * Recognising a part again
    The answer is a proof that the two are equal, if they are. *)
Definition decided {P} (test : {P} + {~ P}) := match test with left p => Some p | _ => None end.

Definition congruent {A B} {f g : A -> B} {x y} (heads : option (f = g)) rest
    : option (f x = g y) :=
  match heads with
  | Some p => match rest tt : option (x = y) with
              | Some q => Some match p, q with eq_refl, eq_refl => eq_refl end
              | None => None
              end
  | None => None
  end.

Definition same_number (a b : number) : option (a = b).
Proof. apply decided. decide equality; auto using Z.eq_dec, Nat.eq_dec. Defined.

Definition same_role (a b : Extra.role) : option (a = b).
Proof. apply decided. decide equality. Defined.

Ltac compare_parts :=
  lazymatch goal with
  | |- option (?f = ?f) => exact (Some (eq_refl f))
  | |- option (?f ?x = ?g ?y) =>
      refine (@congruent _ _ f g x y _ (fun _ => _)); [compare_parts |];
      lazymatch type of x with
      | nat => exact (decided (Nat.eq_dec x y))
      | Z => exact (decided (Z.eq_dec x y))
      | bool => exact (decided (Bool.bool_dec x y))
      | number => exact (same_number x y)
      | Extra.role => exact (same_role x y)
      | ?T => lazymatch goal with same : forall a b : T, _ |- _ => exact (same x y) end
      end
  end.

Ltac compare_heads :=
  lazymatch goal with |- option (?a = ?b) =>
    let f := head_of a in let g := head_of b in
    tryif constr_eq f g then compare_parts else exact (@None (a = b))
  end.

Fixpoint same_scalar (a b : coefficient) {struct a} : option (a = b)
with same_program (a b : program) {struct a} : option (a = b)
with same_terms (a b : terms) {struct a} : option (a = b)
with same_summands (a b : summands) {struct a} : option (a = b)
with same_factors (a b : factors) {struct a} : option (a = b).
Proof. all: case a; clear a; intros; case b; intros; compare_heads. Defined.

Definition part := (coefficient + program)%type.

Definition same (a b : part) :=
  match a, b with
  | inl a, inl b => if same_scalar a b then true else false
  | inr a, inr b => if same_program a b then true else false
  | _, _ => false
  end.

Lemma same_is_equal a b : same a b = true -> a = b.
Proof.
  destruct a, b; try easy; unfold same; [destruct same_scalar | destruct same_program]; congruence.
Qed.

(** * Computing with a memory *)
Definition memory := list (part * outline).
Definition computation (T : Type) := memory -> T * memory.

Definition given {T} (x : T) : computation T := fun known => (x, known).

Definition applied {S T} (f : computation (S -> T)) (x : computation S) : computation T :=
  fun known => let (F, known) := f known in let (X, known) := x known in (F X, known).

Infix "$" := applied (at level 50, left associativity).

Definition once (key : part) (compute : computation outline) : computation outline :=
  fun known =>
    match find (fun entry => same key (fst entry)) known with
    | Some (_, A) => (A, known)
    | None => let (A, known) := compute known in (A, (key, A) :: known)
    end.

Section Yields.
  Context (is_right : part -> outline -> Prop).

  Definition reliable (known : memory) := forall key A, In (key, A) known -> is_right key A.

  Definition yields {T} (c : computation T) (P : T -> Prop) :=
    forall known, reliable known -> P (fst (c known)) /\ reliable (snd (c known)).

  Lemma given_yields {T} (x : T) (P : T -> Prop) : P x -> yields (given x) P.
  Proof. now split. Qed.

  Lemma applied_yields {S T} f x (P : S -> Prop) (Q : T -> Prop) :
    yields x P -> yields f (fun F => forall X, P X -> Q (F X)) -> yields (applied f x) Q.
  Proof.
    intros argument function known [? then_]%function. unfold applied.
    destruct (f known) as [F later]. apply argument in then_ as []. simpl in *.
    destruct (x later). simpl in *. auto.
  Qed.

  Lemma once_yields key c : yields c (is_right key) -> yields (once key c) (is_right key).
  Proof.
    intros computed known trusted. unfold once. destruct (find _ _) as [[other A] |] eqn:found.
    - apply find_some in found as [? ->%same_is_equal]. auto.
    - destruct (computed known trusted) as [? rest], (c known). split; [easy |].
      intros ? ? [[= <- <-] | ?]; [easy | now apply rest].
  Qed.
End Yields.
