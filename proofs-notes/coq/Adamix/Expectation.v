(** Expectations over independent draws of a noise with finitely many outcomes. They are finite
    sums, so no measure theory is needed. *)
Require Import Reals Lra List.
Import ListNotations.
Open Scope R_scope.

(** Each pair is a probability and an outcome. *)
Definition distribution := list (R * R).

Fixpoint mean (D : distribution) (f : R -> R) :=
  match D with
  | [] => 0
  | (p, xi) :: others => p * f xi + mean others f
  end.

Definition variance D f := mean D (fun xi => (f xi - mean D f) ^ 2).

Definition is_distribution (D : distribution) :=
  Forall (fun outcome => 0 <= fst outcome) D /\ mean D (fun _ => 1) = 1.

(** The sum of p_1 ... p_t f [xi_t; ...; xi_1] over all lists of t outcomes, the latest first. *)
Fixpoint expect (D : distribution) (t : nat) (f : list R -> R) :=
  match t with
  | O => f []
  | S earlier => expect D earlier (fun past => mean D (fun xi => f (xi :: past)))
  end.

Section Distribution.
  Variable D : distribution.
  Hypothesis proper : is_distribution D.

  Lemma mean_monotone f g : (forall xi, f xi <= g xi) -> mean D f <= mean D g.
  Proof.
    intro below. destruct proper as [signs _]. clear proper.
    induction signs as [| [p xi] others sign _ IH]; simpl in *; [lra |].
    specialize (below xi). nra.
  Qed.

  Lemma expect_monotone t f g :
    (forall draws, f draws <= g draws) -> expect D t f <= expect D t g.
  Proof. revert f g. induction t; simpl; auto using mean_monotone. Qed.

  Lemma mean_affine a b c f g h :
    (forall xi, h xi = a + b * f xi + c * g xi) -> mean D h = a + b * mean D f + c * mean D g.
  Proof.
    intro h_is. destruct proper as [_ total]. rewrite <- (Rmult_1_r a), <- total. clear - h_is.
    induction D as [| [p xi] others IH]; simpl; rewrite ?IH, ?h_is; ring.
  Qed.

  Lemma expect_affine a b c t f g h :
    (forall draws, h draws = a + b * f draws + c * g draws) ->
    expect D t h = a + b * expect D t f + c * expect D t g.
  Proof. revert f g h. induction t; simpl; auto using mean_affine. Qed.
End Distribution.
