(** What a defeat means. The mean objective is least at -radius, and at every x_t it exceeds that by
    more than half of its whole range. So x_t does not tend to the minimiser. *)
Require Import Lra Psatz.
From Truestep Require Import Refutation.Tactic.

Definition mean_objective p x := period_sum p / INR (length (period p)) * x.

Definition defeat_leaves_a_gap_statement :=
  forall p step, defeats p step ->
  let x t := fst (trajectory p step t) in
  let gap y := mean_objective p y - mean_objective p (- radius p) in
  (forall y, - radius p < y <= radius p -> 0 < gap y <= gap (radius p)) /\
  (forall t, 0 < gap (radius p) / 2 < gap (x t)) /\
  ~ Un_cv x (- radius p).

Theorem defeat_leaves_a_gap : defeat_leaves_a_gap_statement.
Proof.
  intros p step (nonempty & sum & sign & above). cbv zeta. unfold mean_objective.
  assert (slope : 0 < period_sum p / INR (length (period p))).
  { apply Rdiv_lt_0_compat, lt_0_INR; [easy |]. destruct (period p); [easy | apply Nat.lt_0_succ]. }
  pose proof (above 0%nat : floor p <= radius p). split; [| split].
  - intros. nra.
  - intro t. specialize (above t). nra.
  - intro tends. destruct (tends (floor p) sign) as [t near].
    specialize (near t (le_n t)). specialize (above t). unfold R_dist in near. by_cases.
Qed.

(** RMSProp with beta2 = 0, whose state is the last g^2. *)
Definition forgetful_rmsprop (t x g : R) (state : nat -> R) : R * list R :=
  let v := g * g in (x - 0x1p-3 * g / sqrt v, [v]).

Definition rare_push_with_state := {|
  gradients := gradients rare_push; radius := 0x1p+0; first_state := [0x0p+0]; floor := 0x1.8p-1 |}.

Example defeat_leaves_a_gap_example :
  ~ Un_cv (fun t => fst (trajectory rare_push_with_state forgetful_rmsprop t))
      (- radius rare_push_with_state).
Proof.
  apply defeat_leaves_a_gap.
  refute {| periods := 1; box := [(0x1p+0, 0x1p+0)]; cuts := [0x1.cp-1; 0x1p+0] |}.
Qed.

(** The problem of [refutation_is_sound_example] does not defeat gradient descent, whatever the
    positive floor: with steps of g/8, each period lowers x by at least 1/8. *)
Example gradient_descent_is_not_defeated (low : dyadic) :
  ~ defeats {| gradients := gradients rare_push; radius := 0x1p+0; first_state := [];
               floor := low |} (fun _ x g _ => (x - g / 8, [])).
Proof.
  set (p := Build_periodic_problem _ _ _ _). set (step := fun _ _ _ _ => _).
  intros (_ & _ & sign & above).
  (* Above the floor, clipping can only lower x. *)
  assert (falls : forall k, fst (trajectory p step (S k)) <=
                            fst (trajectory p step k) - gradient_after p k / 8).
  { intro k. generalize (above (S k)). cbn [trajectory]. destruct (trajectory p step k).
    cbn [step fst]. replace (real (radius p)) with 1 by (unfold real; simpl; lra). by_cases. }
  assert (by_period : forall n, fst (trajectory p step (n * 3)) <= 1 - INR n / 8).
  { induction n as [| n earlier]; [simpl; unfold real; simpl; lra |].
    generalize (falls (0 + n * 3)%nat) (falls (1 + n * 3)%nat) (falls (2 + n * 3)%nat).
    unfold gradient_after. change (length (period p)) with 3%nat.
    rewrite !Nat.mod_add, S_INR by easy. remember (trajectory p step) as run.
    unfold real. simpl. lra. }
  generalize (by_period 8%nat) (above (8 * 3)%nat). generalize (trajectory p step (8 * 3)).
  simpl in *. intros. lra.
Qed.
