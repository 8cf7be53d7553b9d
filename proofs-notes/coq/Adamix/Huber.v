(** Huber's function is bounded below, and has a 1-Lipschitz derivative that is 1 from x = 1 on. *)
Require Import Reals Lra.
Open Scope R_scope.

Definition huber (x : R) := if Rle_dec (Rabs x) 1 then x ^ 2 / 2 else Rabs x - 1 / 2.
Definition huber' (x : R) := Rmax (-1) (Rmin 1 x).

Lemma huber_pieces x :
  (x <= -1 /\ huber x = - x - 1 / 2 /\ huber' x = -1) \/
  (-1 <= x <= 1 /\ huber x = x ^ 2 / 2 /\ huber' x = x) \/
  (1 <= x /\ huber x = x - 1 / 2 /\ huber' x = 1).
Proof.
  unfold huber, huber', Rmax, Rmin, Rabs.
  destruct (Rcase_abs x), (Rle_dec 1 x); repeat destruct Rle_dec; lra.
Qed.

Ltac by_pieces x := destruct (huber_pieces x) as [(? & ? & ?) | [(? & ? & ?) | (? & ? & ?)]].

Lemma huber_nonnegative x : 0 <= huber x.
Proof. by_pieces x; nra. Qed.

Lemma huber'_at_most_1 x : huber' x <= 1.
Proof. by_pieces x; lra. Qed.

Lemma huber'_from_1 x : 1 <= x -> huber' x = 1.
Proof. by_pieces x; lra. Qed.

Lemma huber'_lipschitz x y : Rabs (huber' x - huber' y) <= Rabs (x - y).
Proof. by_pieces x; by_pieces y; split_Rabs; lra. Qed.

Lemma huber_above_tangent x y : huber x + huber' x * (y - x) <= huber y.
Proof.
  pose proof (pow2_ge_0 (y - x)).
  destruct (huber_pieces x) as [(? & -> & ->) | [(? & -> & ->) | (? & -> & ->)]];
    destruct (huber_pieces y) as [(? & -> & _) | [(? & -> & _) | (? & -> & _)]]; nra.
Qed.

(** By the tangents at both ends, a chord's slope lies between huber' x and huber' (x + h). *)
Lemma huber_derivative x : derivable_pt_lim huber x (huber' x).
Proof.
  intros tolerance positive. exists (mkposreal _ positive). simpl. intros h nonzero small.
  pose proof (huber_above_tangent x (x + h)) as from_start.
  pose proof (huber_above_tangent (x + h) x) as from_end.
  pose proof (huber'_lipschitz (x + h) x) as close. replace (x + h - x) with h in * by ring.
  set (slope := (huber (x + h) - huber x) / h).
  assert (chord : slope * h = huber (x + h) - huber x) by (unfold slope; now field).
  assert (between : huber' x <= slope <= huber' (x + h) \/ huber' (x + h) <= slope <= huber' x).
  { clearbody slope. clear small close. destruct (Rlt_or_le 0 h); [left | right]; split; nra. }
  clear - between close small. split_Rabs; lra.
Qed.
