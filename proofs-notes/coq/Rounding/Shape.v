(** Names for the parts of a traced body. [traced_shape] shows that they are its parts. *)
Require Import ZArith.
From Truestep Require Import Base.Step Rounding.Families.
From Truestep Require Base.Op.

Definition divides (f : family) := match f with SgdBody | MomentumBody _ => False | _ => True end.

Definition exponent_of (f : family) := match f with AdamBody p | AMSGradBody p => p | _ => One end.

(** What goes under the root, and what is divided, from the state after the step. *)
Definition radicand {T} f (after : element T) :=
  match f with AMSGradBody _ => vmax_of after | _ => v_of after end.

Definition numerator {T} f (after : element T) (g : T) :=
  match f with AdamBody _ | AMSGradBody _ => m_of after | _ => g end.

Section Parts.
  Context {T : Type} (o : Op.operations T) (k : Op.coefficients T).

  (** The gradient as the rule sees it: unscaled, and with any decay added. *)
  Definition prepared (l2 : bool) (e : element T) g :=
    let unscaled := Op.mul o (Op.unscale k) g in
    if l2 then Op.fma o (Op.decay k) (x_of e) unscaled else unscaled.

  Definition new_state f e g :=
    let m := Op.fma o (Op.beta1 k) (m_of e) (Op.mul o (Op.rest1 k) g) in
    let v := Op.fma o (Op.mul o (Op.rest2 k) g) g (Op.mul o (Op.beta2 k) (v_of e)) in
    let buffer := Op.fma o (Op.momentum k) (buffer_of e) (Op.mul o (Op.feed k) g) in
    match f with
    | SgdBody | ScalarBody => e
    | MomentumBody _ => Element (x_of e) (m_of e) (v_of e) (vmax_of e) buffer (mean_of e)
    | AdaGradBody => with_v e (Op.fma o g g (v_of e))
    | RMSPropBody => with_v e v
    | AdamBody _ => with_v (with_m e m) v
    | AMSGradBody _ => with_vmax (with_v (with_m e m) v) (Op.if_less o v (vmax_of e) (vmax_of e) v)
    end.

  (** sqrt(v + eps_inside) root_scale + eps_outside *)
  Definition base v :=
    Op.fma o (Op.sqrt o (Op.add o v (Op.eps_inside k))) (Op.root_scale k) (Op.eps_outside k).

  Definition raise p h :=
    match p with
    | One => h
    | General => Op.power o h (Op.gamma k)
    | ThreeQuarters => Op.mul o (Op.sqrt o h) (Op.sqrt o (Op.sqrt o h))
    | Half => Op.sqrt o h
    | Quarter => Op.sqrt o (Op.sqrt o h)
    | Zero => Op.integer o 1
    end.

  Definition divisor f after := raise (exponent_of f) (base (radicand f after)).

  (** n/h, or 0 if h is below the smallest normal number. *)
  Definition quotient n h := Op.if_less o h (Op.smallest_normal o) (Op.integer o 0) (Op.div o n h).

  Definition heading f after g :=
    match f with
    | SgdBody => g
    | MomentumBody false => buffer_of after
    | MomentumBody true => Op.fma o (Op.momentum k) (buffer_of after) g
    | _ => quotient (numerator f after g) (divisor f after)
    end.

  Definition confine (box : bool) x :=
    let capped := Op.if_less o (Op.high k) x (Op.high k) x in
    if box then Op.if_less o capped (Op.low k) (Op.low k) capped else x.

  (** keep x + step d, in the box. *)
  Definition move box x d := confine box (Op.fma o (Op.step k) d (Op.mul o (Op.keep k) x)).

  Lemma traced_shape f l2 box e g :
    traced f l2 box T o k e g =
    let after := new_state f e (prepared l2 e g) in
    with_x after (move box (x_of e) (heading f after (prepared l2 e g))).
  Proof. destruct f as [| [] | | | | [] | []], l2, box; reflexivity. Qed.

  (** x moves along [heading], which is a function of the state that the step stores. *)
  Lemma traced_x f l2 box e g :
    let after := traced f l2 box T o k e g in
    x_of after = move box (x_of e) (heading f after (prepared l2 e g)).
  Proof. rewrite traced_shape. now destruct f. Qed.

  Lemma traced_x_divides f l2 box e g : divides f ->
    let after := traced f l2 box T o k e g in
    x_of after =
    move box (x_of e) (quotient (numerator f after (prepared l2 e g)) (divisor f after)).
  Proof. cbv zeta. rewrite traced_x. now destruct f. Qed.
End Parts.
