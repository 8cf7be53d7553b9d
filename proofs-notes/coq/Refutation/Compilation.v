(** A program becomes a function on ranges. Each term is first tried with t, x, g and the state
    unknown. If that gives a result, the term is a constant and is not computed again. *)
Require Import Reals QArith List.
From Truestep Require Import Certificate.Enclosure Refutation.Arithmetic Refutation.Powers.
From Truestep Require Import Refutation.Program Refutation.Ranges.
Local Open Scope R_scope.

Record context := Setting {
  bits_of : Z; rows_of : list row; slots_of : list enclosure; names_of : nat -> range }.

Definition naming A c := Setting (bits_of c) (rows_of c) (slots_of c) (push A (names_of c)).

Definition enclose_state (slots : list enclosure) (state : nat -> R) :=
  forall k, encloses (nth k slots Unknown) (state k).

Definition describes c state names :=
  Forall true_row (rows_of c) /\ enclose_state (slots_of c) state /\
  forall k, contains (names_of c k) (names k).

Lemma naming_describes c state names A a :
  describes c state names -> contains A a -> describes (naming A c) state (push a names).
Proof.
  intros (? & ? & earlier) ?. repeat split; try easy. intros [| k]; [easy | apply earlier].
Qed.

Definition blank := Setting precision nil nil (fun _ => Bounded Unknown).

Lemma blank_describes state names : describes blank state names.
Proof. repeat split; [constructor | now intros []]. Qed.

Definition once (constants : context) (F : context -> range) :=
  let A := F constants in if known (start A) then fun _ => A else F.

Fixpoint compile_term constants e : context -> range :=
  once constants
    match e with
    | Name k => fun c => names_of c k
    | Slot k => fun c => Bounded (nth k (slots_of c) Unknown)
    | Whole n => fun _ => Bounded (integer n)
    | Fraction q => fun c => Bounded (over (bits_of c) (integer (Qnum q)) (integer (Zpos (Qden q))))
    | Unary o a => let A := compile_term constants a in fun c => unary_range (bits_of c) o (A c)
    | Binary o a b =>
        let (A, B) := (compile_term constants a, compile_term constants b) in
        fun c => binary_range (bits_of c) (rows_of c) o (A c) (B c)
    | IfLess a b yes no =>
        let (A, B) := (compile_term constants a, compile_term constants b) in
        let (Yes, No) := (compile_term constants yes, compile_term constants no) in
        fun c => choice_range (A c) (B c) (Yes c) (No c)
    end.

Lemma compile_term_contains constants state names e : describes constants state names ->
  forall c, describes c state names -> contains (compile_term constants e c) (value state names e).
Proof.
  intro fixed.
  assert (by_once : forall F x, (forall c, describes c state names -> contains (F c) x) ->
                    forall c, describes c state names -> contains (once constants F c) x).
  { intros. unfold once. destruct (known _); auto. }
  induction e; cbn [compile_term value]; apply by_once; intros c described;
    pose proof described as (? & slots & ?);
    auto using unary_range_contains, binary_range_contains, choice_range_contains.
  - apply slots.
  - apply integer_encloses.
  - apply over_encloses; apply integer_encloses.
Qed.

Fixpoint compile constants p : context -> enclosure * list enclosure :=
  match p with
  | Bind a rest =>
      let A := compile_term constants a in
      let Rest := compile (naming (A constants) constants) rest in
      fun c => Rest (naming (A c) c)
  | Return x next =>
      let (X, Next) := (compile_term constants x, map (compile_term constants) next) in
      fun c => (bounded (X c), map (fun A => bounded (A c)) Next)
  end.

Lemma compile_encloses p state : forall constants c names,
  describes constants state names -> describes c state names ->
  encloses (fst (compile constants p c)) (fst (result state names p)) /\
  Forall2 encloses (snd (compile constants p c)) (snd (result state names p)).
Proof.
  induction p as [a rest later | x next]; intros; cbn [compile result fst snd].
  - apply later; auto using naming_describes, compile_term_contains.
  - split; [| induction next; constructor]; auto using bounded_encloses, compile_term_contains.
Qed.

Definition inputs c T X G := naming (Bounded G) (naming (Bounded X) (naming T c)).

(** A row for each power whose base and exponent are known from t alone. *)
Fixpoint rows_in c p :=
  match p with
  | Bind a rest =>
      let Value e := compile_term c e c in
      match a with
      | Binary Power b t => new_rows precision (bounded (Value b)) (bounded (Value t))
      | _ => nil
      end ++ rows_in (naming (Value a) c) rest
  | Return _ _ => nil
  end.

Definition rows_at t := rows_in (inputs blank (Bounded (integer t)) Unknown Unknown).

Lemma rows_in_are_true p : forall c, Forall true_row (rows_in c p).
Proof.
  induction p as [a |]; intro c; [apply Forall_app; split; [| easy] | constructor].
  destruct a as [| | | | | [] |]; apply new_rows_are_true || constructor.
Qed.
