(** The operations on balls. A ball's centre is the exact result, and its radius bounds the distance
    from there to the computed one, provided that the side conditions [safe] hold. *)
Require Import Reals.
From Truestep Require Import Base.Power Base.RealOps Base.Format Rounding.Related.
Open Scope R_scope.

Record ball := Ball { centre : R; radius : R; safe : Prop }.

Definition point (a : R) := Ball a 0 True.

Definition near (x : R) (a : ball) := safe a -> Rabs (x - centre a) <= radius a.

(** The result of each operation before it is rounded. *)

Definition opposite a := Ball (- centre a) (radius a) (safe a).

Definition sum a b := Ball (centre a + centre b) (radius a + radius b) (safe a /\ safe b).

Definition product a b :=
  Ball (centre a * centre b)
       (Rabs (centre a) * radius b + radius a * (Rabs (centre b) + radius b))
       (safe a /\ safe b).

(** The divisor's ball must leave out 0. *)
Definition ratio a b :=
  Ball (centre a / centre b)
       ((radius a + Rabs (centre a / centre b) * radius b) / (Rabs (centre b) - radius b))
       (safe a /\ safe b /\ radius b < Rabs (centre b)).

(** The exact radicand must not be negative. Its ball may reach below 0, where [sqrt] is 0. *)
Definition root a :=
  let c := centre a in
  Ball (sqrt c) (Rmax (sqrt (c + radius a) - sqrt c) (sqrt c - sqrt (c - radius a)))
       (safe a /\ 0 <= c).

(** If the balls decide a < b, only one branch counts. If not, the result may come from either. *)
Definition selection a b yes no :=
  let c := if_less (centre a) (centre b) (centre yes) (centre no) in
  let doubt := radius a + radius b in
  let decide {T} (if_yes if_no if_open : T) :=
    if Rlt_dec (centre a + doubt) (centre b) then if_yes
    else if Rlt_dec (centre a) (centre b + doubt) then if_open else if_no in
  let reach branch := Rabs (centre branch - c) + radius branch in
  Ball c (decide (radius yes) (radius no) (Rmax (reach yes) (reach no)))
       (safe a /\ safe b /\ decide (safe yes) (safe no) (safe yes /\ safe no)).

(** The general power, with a relative error of [rho]. Its exponent must be within (0, 1), and its
    base exactly 0 or within [tiny, 1/tiny]. *)
Definition raised (tiny rho : R) h gamma :=
  let c := centre h in
  let r := radius h in
  let p := power c (centre gamma) in
  Ball p (p * ((1 + rho) * exp (r / (c - r) + radius gamma * Rabs (ln c)) - 1))
       (safe h /\ safe gamma /\ radius gamma < centre gamma < 1 - radius gamma /\
        (c = 0 /\ r = 0 \/ tiny + r <= c <= / tiny - r)).

Section Format.
  Context (prec emax : Z).

  Definition widened a :=
    Ball (centre a) (radius a + slip prec emax (Rabs (centre a) + radius a)) (safe a).

  Definition balls (rho : R) : Op.operations ball := {|
    Op.integer n := point (IZR n);
    Op.smallest_normal := point (tiny emax);
    Op.neg := opposite;
    Op.add a b := widened (sum a b);
    Op.sub a b := widened (sum a (opposite b));
    Op.mul a b := widened (product a b);
    Op.div a b := widened (ratio a b);
    Op.fma a b c := widened (sum (product a b) c);
    Op.sqrt a := widened (root a);
    Op.if_less := selection;
    Op.power := raised (tiny emax) rho |}.

  Lemma centres_are_exact rho any_tiny :
    preserves (fun x a => centre a = x) (reals any_tiny) (balls rho).
  Proof. split; repeat intro; now subst. Qed.

  Lemma all_centres_are_exact rho :
    preserves_all (fun x a => centre a = x) (reals (tiny emax)) (balls rho).
  Proof. split; [apply centres_are_exact | split; repeat intro; now subst]. Qed.
End Format.
