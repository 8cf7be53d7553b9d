(** All that a refutation imports. [refute invariant] proves [defeats problem step]: it reads the
    step as a program, and leaves the check to the kernel, which runs it once, at [Qed]. *)
Require Export Reals List.
From Truestep Require Export Base.Power Base.Choice Certificate.Numerals.
From Truestep Require Export Refutation.Problem Refutation.Invariant.
From Truestep Require Import Refutation.Program.
Export ListNotations.
Open Scope R_scope.

Theorem refutation_is_sound p code invariant :
  refutes p code invariant = true -> defeats p (meaning code).
Proof. apply refutes_is_right. Qed.

(** * Reading a step
    These stand for the variables while it is read. The first three names are t, x and g. *)
Definition name_mark (k : nat) := 0.
Definition state_mark (k : nat) := 0.

Ltac read_term latest e :=
  let read := read_term latest in
  let one o a := let a := read a in constr:(Unary o a) in
  let two o a b := let a := read a in let b := read b in constr:(Binary o a b) in
  lazymatch e with
  | name_mark ?k => let back := eval compute in (latest - k)%nat in constr:(Name back)
  | state_mark ?k => constr:(Slot k)
  | IZR ?n => constr:(Whole n)
  | Q2R ?q => constr:(Fraction q)
  | - ?a => one Opposite a
  | sqrt ?a => one Root a
  | exp ?a => one Exp a
  | ln ?a => one Ln a
  | cos ?a => one Cos a
  | ?a + ?b => two Plus a b
  | ?a - ?b => two Minus a b
  | ?a * ?a => one Square a
  | ?a * ?b => two Times a b
  | ?a / ?b => two Over a b
  | Rmax ?a ?b => two Max a b
  | power ?a ?b => two Power a b
  | if_less ?a ?b ?yes ?no =>
      let a := read a in let b := read b in let yes := read yes in let no := read no in
      constr:(IfLess a b yes no)
  | _ => fail "refute does not know the operation in" e
  end.

Ltac read_terms latest terms :=
  lazymatch terms with
  | nil => constr:(@nil term)
  | ?e :: ?rest =>
      let e := read_term latest e in let rest := read_terms latest rest in constr:(e :: rest)
  end.

Ltac read_program latest body :=
  lazymatch body with
  | let r := ?a in @?rest r =>
      let a := read_term latest a in
      let rest := eval cbv beta in (rest (name_mark (S latest))) in
      let rest := read_program (S latest) rest in constr:(Bind a rest)
  | (?x, ?state) =>
      let x := read_term latest x in
      let state := read_terms latest state in constr:(Return x state)
  end.

Ltac refute invariant :=
  lazymatch goal with |- defeats ?p ?step =>
    let body := eval cbv beta delta [step] in
      (step (name_mark 0) (name_mark 1) (name_mark 2) state_mark) in
    let code := read_program 2%nat body in
    refine (refutation_is_sound p code invariant _); vm_cast_no_check (eq_refl true)
  end.

(** * The usual lists and pairs, which only tell the parser what kind each numeral is *)
Declare Scope run_scope. Delimit Scope run_scope with run.
Declare Scope runs_scope. Delimit Scope runs_scope with runs.
Declare Scope dyadics_scope. Delimit Scope dyadics_scope with dyadics.
Notation "( n , a , .. , b )" :=
  (pair .. (pair n%N a%dyadic) .. b%dyadic) (only parsing) : run_scope.
Notation "[ a ]" := (cons a%run nil) (only parsing) : runs_scope.
Notation "[ a ; b ; .. ; c ]" :=
  (cons a%run (cons b%run .. (cons c%run nil) ..)) (only parsing) : runs_scope.
Notation "[ a ]" := (cons a%dyadic nil) (only parsing) : dyadics_scope.
Notation "[ a ; b ; .. ; c ]" :=
  (cons a%dyadic (cons b%dyadic .. (cons c%dyadic nil) ..)) (only parsing) : dyadics_scope.
Arguments Build_periodic_problem _%runs _%dyadic _%dyadics _%dyadic.
Arguments Build_invariant_box _%N _%dyadics _%dyadics.

(** * Sign descent on the gradients 3, -1, -1 *)
Definition sign_descent (t x g : R) (state : nat -> R) : R * list R :=
  let r1 := if_less 0x0p+0 g 0x1p+0 0x0p+0 in
  let r2 := if_less g 0x0p+0 (-0x1p+0) r1 in
  let r3 := 0x1p-3 * r2 in
  let r4 := x - r3 in
  (r4, []).

Definition rare_push := {|
  gradients := [(1, 0x1.8p+1); (2, -0x1p+0)];
  radius := 0x1p+0;
  first_state := [];
  floor := 0x1.8p-1 |}.

Example refutation_is_sound_example : defeats rare_push sign_descent.
Proof. refute {| periods := 1; box := []; cuts := [0x1.cp-1; 0x1p+0] |}. Qed.
