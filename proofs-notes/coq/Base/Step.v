(** What one step reads and writes, for one element of a tensor. [T] is the kind of number. *)

(** A rule reads those that it has. [low] and [high] are the box, [t] counts steps from 1, and the
    kernels are given the gradient times [grad_scale]. *)
Record settings (T : Type) := Settings {
  lr : T; beta1 : T; beta2 : T; eps : T; gamma : T;
  weight_decay : T; momentum : T; dampening : T; lr_decay : T;
  low : T; high : T; grad_scale : T;
  t_of : nat; horizon : nat }.

(** The parameter and the state. A rule passes on unchanged what it does not have. *)
Record element (T : Type) := Element {
  x_of : T; m_of : T; v_of : T; vmax_of : T; buffer_of : T; mean_of : T }.

Arguments Settings {T}. Arguments lr {T}. Arguments beta1 {T}. Arguments beta2 {T}.
Arguments eps {T}. Arguments gamma {T}. Arguments weight_decay {T}. Arguments momentum {T}.
Arguments dampening {T}. Arguments lr_decay {T}. Arguments low {T}. Arguments high {T}.
Arguments grad_scale {T}. Arguments t_of {T}. Arguments horizon {T}.
Arguments Element {T}. Arguments x_of {T}. Arguments m_of {T}. Arguments v_of {T}.
Arguments vmax_of {T}. Arguments buffer_of {T}. Arguments mean_of {T}.

Definition with_x {T} (e : element T) (x : T) :=
  Element x (m_of e) (v_of e) (vmax_of e) (buffer_of e) (mean_of e).
Definition with_m {T} (e : element T) (m : T) :=
  Element (x_of e) m (v_of e) (vmax_of e) (buffer_of e) (mean_of e).
Definition with_v {T} (e : element T) (v : T) :=
  Element (x_of e) (m_of e) v (vmax_of e) (buffer_of e) (mean_of e).
Definition with_vmax {T} (e : element T) (vmax : T) :=
  Element (x_of e) (m_of e) (v_of e) vmax (buffer_of e) (mean_of e).

Definition map_element {A B} (f : A -> B) (e : element A) :=
  Element (f (x_of e)) (f (m_of e)) (f (v_of e)) (f (vmax_of e)) (f (buffer_of e)) (f (mean_of e)).

Definition map_settings {A B} (f : A -> B) (s : settings A) :=
  Settings (f (lr s)) (f (beta1 s)) (f (beta2 s)) (f (eps s)) (f (gamma s))
    (f (weight_decay s)) (f (momentum s)) (f (dampening s)) (f (lr_decay s))
    (f (low s)) (f (high s)) (f (grad_scale s)) (t_of s) (horizon s).
