(** The tactic [derive] reads a traced term, and writes both its twin and the proof that it is one.
    The twin has the term's [let]s, so it shares what the term shares. *)
Require Import Reals List.
From Flocq Require Import Core.
From Truestep Require Import Base.Power Formula.Words Stores.Formats Certificate.Enclosure.
From Truestep Require Import Certificate.Functions Certificate.Elementary Certificate.Twins.
Import ListNotations.
Local Open Scope R_scope.

(** Coq reads a hexadecimal numeral as a fraction, which it multiplies or divides by a power. *)
Definition fraction (q : QArith_base.Q) :=
  let (n, d) := q in
  let k := Z.log2 (Zpos d) in
  if (Zpos d =? Z.shiftl 1 k)%Z then point n (- k) else div (integer n) (integer (Zpos d)).

Lemma fraction_encloses q : encloses (fraction q) (Q2R q).
Proof.
  destruct q as [n d]. unfold fraction, Q2R. cbn [QArith_base.Qnum QArith_base.Qden].
  destruct (Z.eqb_spec (Zpos d) (Z.shiftl 1 (Z.log2 (Zpos d)))) as [power |].
  - rewrite power at 2.
    rewrite Z.shiftl_1_l, (IZR_Zpower radix2), <- bpow_opp by apply Z.log2_nonneg.
    apply point_encloses.
  - apply div_encloses; apply integer_encloses.
Qed.

Lemma times_power k : twins1 (scaled (Zpos k)) (fun x => x * IZR (Z.pow_pos 2 k)).
Proof. apply (scaled_encloses (Zpos k)). Qed.

Lemma over_power k : twins1 (scaled (Zneg k)) (fun x => x / IZR (Z.pow_pos 2 k)).
Proof. apply (scaled_encloses (Zneg k)). Qed.

(** * One step, for a number and for a record
    The twin is an unknown, which each rule fills in. Any other function is unfolded. *)
Ltac unary rule x := refine (rule _ x _).
Ltac binary rule x y := refine (rule _ x _ y _ _).

Ltac by_operation term :=
  lazymatch term with
  | IZR (Zceil ?x) => unary ceiling_encloses x
  | IZR (Ztrunc ?x) => unary truncate_encloses x
  | IZR ?n => exact (integer_encloses n)
  | Q2R ?q => exact (fraction_encloses q)
  | ?x * IZR (Z.pow_pos 2 ?k) => unary (times_power k) x
  | ?x / IZR (Z.pow_pos 2 ?k) => unary (over_power k) x
  | ?x + ?y => binary add_encloses x y
  | ?x - ?y => binary sub_encloses x y
  | ?x * ?y => binary mul_encloses x y
  | ?x / ?y => binary div_encloses x y
  | - ?x => unary neg_encloses x
  | Rmax ?x ?y => binary max_encloses x y
  | Rmin ?x ?y => binary min_encloses x y
  | Rabs ?x => unary abs_encloses x
  | sqrt ?x => unary root_encloses x
  | exp ?x => unary exponential_encloses x
  | ln ?x => unary logarithm_encloses x
  | cos ?x => unary cosine_encloses x
  | power ?x ?y => binary whole_power_encloses x y
  | binade ?x => unary leading_bit_encloses x
  | round _ _ _ ?x => unary to_double_encloses x
  | ?fields ?k =>
      lazymatch goal with
      | known : all_enclosed _ fields |- _ => exact (known k)
      | _ => let name := head_of term in cbv beta delta [name]
      end
  | _ => lazymatch goal with known : encloses _ term |- _ => exact known end
  end.

Ltac by_record term :=
  lazymatch term with
  | match ?a with _ => _ end => by_match term a
  | _ =>
      lazymatch head_of term with
      | match ?s with _ => _ end =>
          lazymatch eval pattern s in term with ?y _ => eapply (by_store y s) end; cbv beta iota
      | ?name =>
          tryif is_var name then lazymatch goal with known : outlines _ term |- _ => exact known end
          else tryif is_const name then cbv beta delta [name]
          else lazymatch arguments term (@nil R) with
               | [] => exact (eq_refl term : outlines Any term)
               | ?numbers =>
                   let T := type of term in
                   refine (@by_fields T _ _ numbers _);
                   repeat first [refine (Forall2_nil _) | refine (Forall2_cons _ _ _ _)]
               end
      end
  end
with by_match term a :=
  lazymatch goal with known : @outlines _ ?layout ?A a |- _ =>
    lazymatch eval pattern a in term with ?f _ =>
      refine (by_cases_of f A a (fun L => _) _ known _ _); [intros ? ? ? |];
      cbv beta iota delta [build anything layout]
    end
  end.

Ltac derive_one :=
  lazymatch goal with |- ?twin _ ?term =>
    let by_test rule :=
      lazymatch twin with
      | encloses => constr:(rule _ _ twin hull hull_encloses)
      | _ => constr:(rule _ _ twin merge merge_outlines)
      end in
    lazymatch term with
    | let r : ?T := ?x in @?f r =>
        let first := lazymatch T with R => encloses | _ => constr:(@outlines T _) end in
        refine (by_let first twin x f _ (fun R => _) _ _); [| intros ? ? ?; cbv beta]
    | if_less ?x ?y ?yes ?no =>
        let rule := by_test @by_less in refine (rule x y yes no _ _ _ _ _ _ _ _)
    | if_equal ?x ?y ?yes ?no =>
        let rule := by_test @by_equal in refine (rule x y yes no _ _ _ _ _ _ _ _)
    | _ => lazymatch twin with encloses => by_operation term | _ => by_record term end
    end
  end.

Ltac derive_all := derive_one; [derive_all ..].

(** [twins F f], for an F whose type is not yet known. *)
Notation twin F f :=
  ltac:(let T := type of f in let kind := constr:(_ : has_twin T) in exact (@twins T kind F f))
  (only parsing).

Ltac derive :=
  lazymatch goal with |- twins ?F _ => subst F end;
  cbv beta iota delta [twins twin_type number_twin store_twin record_twin function_twin];
  intros; subst; derive_all.
