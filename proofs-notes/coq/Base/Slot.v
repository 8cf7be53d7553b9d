(** An element's fields by name, for statements about each of them. *)
From Truestep Require Import Base.Step.

Inductive slot := X | M | V | Vmax | Buffer | Mean.

Definition get {T} (i : slot) (e : element T) : T :=
  match i with
  | X => x_of e | M => m_of e | V => v_of e
  | Vmax => vmax_of e | Buffer => buffer_of e | Mean => mean_of e
  end.

Definition tabulate {T} (f : slot -> T) := Element (f X) (f M) (f V) (f Vmax) (f Buffer) (f Mean).

Lemma get_tabulate {T} (f : slot -> T) i : get i (tabulate f) = f i.
Proof. now destruct i. Qed.
