(** The algorithms as the lecture and the Adamix paper write them, for one coordinate. A coordinate
    that has seen only zeros stays put, so 0/0 is 0 here, as it is in Coq. *)
Require Import Reals.
From Truestep Require Import Base.Step Base.Power.
Open Scope R_scope.

Definition average (beta s z : R) := beta * s + (1 - beta) * z.

(** The lecture's template: x - eta H^-1 m. *)
Definition descend (s : settings R) (e : element R) (m H : R) := with_x e (x_of e - lr s * m / H).

Definition gd s e (g : R) := descend s e g 1.

Definition adagrad s e g :=
  let v := v_of e + g ^ 2 in
  descend s (with_v e v) g (sqrt v + eps s).

(** [norm2] is |g|^2, and v is shared by all coordinates. *)
Definition adagrad_scalar s e (g norm2 : R) :=
  let v := v_of e + norm2 in
  descend s (with_v e v) g (sqrt v + eps s).

Definition rmsprop s e g :=
  let v := average (beta2 s) (v_of e) (g ^ 2) in
  descend s (with_v e v) g (sqrt v + eps s).

Definition moments (s : settings R) (e : element R) (g : R) :=
  with_v (with_m e (average (beta1 s) (m_of e) g)) (average (beta2 s) (v_of e) (g ^ 2)).

Definition with_maximum (e : element R) := with_vmax e (Rmax (vmax_of e) (v_of e)).

Definition adam s e g :=
  let e := moments s e g in
  descend s e (m_of e) (sqrt (v_of e) + eps s).

Definition adam_eps_inside s e g :=
  let e := moments s e g in
  descend s e (m_of e) (sqrt (v_of e + eps s)).

Definition amsgrad s e g :=
  let e := with_maximum (moments s e g) in
  descend s e (m_of e) (sqrt (vmax_of e) + eps s).

Definition adamix s e g :=
  let e := moments s e g in
  descend s e (m_of e) (power (sqrt (v_of e) + eps s) (gamma s)).

(** The repair of Adamix: AMSGrad's maximum. *)
Definition adamix_max s e g :=
  let e := with_maximum (moments s e g) in
  descend s e (m_of e) (power (sqrt (vmax_of e) + eps s) (gamma s)).

(** Under a diagonal metric, the projection onto a box clips each coordinate. *)
Definition clip (low high x : R) := Rmax low (Rmin high x).
Definition projected (s : settings R) (e : element R) := with_x e (clip (low s) (high s) (x_of e)).
