(** Tactics for the tracer's long lists. Neither unfolds an item, and the size of each one's proof
    is linear in the list's. *)
Require Import List.

Ltac place_of item list :=
  lazymatch list with
  | item :: _ => constr:(0)
  | _ :: ?rest => let place := place_of item rest in constr:(S place)
  end.

(** Proves [In item list]. *)
Ltac member :=
  lazymatch goal with |- In ?item ?list =>
    let items := eval red in list in
    let place := place_of item items in exact (nth_error_In list place eq_refl) end.

Lemma item_by_item {A} (P : A -> Prop) (items : list A) (goal : Prop) :
  (Forall P items -> goal) -> fold_right (fun item rest => P item -> rest) goal items.
Proof. induction items; simpl; auto. Qed.

(** Turns [Forall P list] into a goal for each item. *)
Ltac each_item :=
  lazymatch goal with |- Forall ?P ?list =>
    let rule := constr:(item_by_item P list (Forall P list) (fun all => all)) in
    let items := eval red in list in
    let premises := eval cbv beta iota delta [fold_right] in
      (fold_right (fun item rest => P item -> rest) (Forall P list) items) in
    apply (rule : premises) end.
