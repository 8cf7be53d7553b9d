(** The kernels of the [paper.] rules meet the hypotheses of Monotone/Rounded.v: each has one of its
    bodies, and its traced recipe gives steady coefficients, however it is rounded. *)
Require Import Reals Lra Lia List.
From Truestep Require Import Base.Step Base.Power Base.RealOps Base.Method Base.Rule Base.Valid.
From Truestep Require Import Base.Lists Base.Format Rounding.Families Rounding.Single.
From Truestep Require Import Monotone.Rounded.
From Truestep Require Traced.Bodies Traced.Rules.
Open Scope R_scope.

(** At gamma = 0 Adamix may use [averaged], which divides by nothing. *)
Definition has_monotone_body (d : method) (b : Op.body) :=
  match algorithm_of d with
  | AdaGrad => b = traced AdaGradBody false (boxed d)
  | AdaGradScalar => b = traced ScalarBody false (boxed d)
  | _ => (exists p, b = traced (AMSGradBody p) false (boxed d)) \/
         b = if boxed d then Bodies.averaged_box else Bodies.averaged
  end.

(** A later step, whose lr is no larger. *)
Definition later (s s' : settings R) :=
  (t_of s <= t_of s')%nat /\ lr s' <= lr s /\
  horizon s' = horizon s /\ eps s' = eps s /\ gamma s' = gamma s.

Definition monotone_rules_are_steady_statement := forall d eps_is_0 r wide cast pow tiny s s',
  In (d, eps_is_0, r) Rules.paper ->
  In (algorithm_of d) (AdaGrad :: AdaGradScalar :: AMSGrad :: AdamixMax :: nil) ->
  rounding wide -> wide 1 = 1 -> rounding cast -> valid s -> valid s' -> later s s' ->
  let k s := Op.map_coefficients cast (recipe r R (rounded wide pow tiny) s) in
  has_monotone_body d (body r) /\ steady (k s) (k s').

Section Recipe.
  Variables (wide cast : R -> R).
  Hypotheses (wide_rounds : rounding wide) (one : wide 1 = 1) (cast_rounds : rounding cast).

  Definition rounded_eta (how : schedule) (s : settings R) :=
    match how with
    | Constant => lr s
    | InverseSqrt => wide (lr s / wide (sqrt (IZR (Z.of_nat (t_of s)))))
    | FixedHorizon => wide (lr s / wide (sqrt (IZR (Z.of_nat (horizon s)))))
    | Inverse => wide (lr s / IZR (Z.of_nat (t_of s)))
    end.

  (** The [step] of a rule that has neither lr_decay nor bias correction. *)
  Definition rounded_step how s :=
    let decayed := wide (1 + wide (IZR (Z.of_nat (t_of s) - 1) * 0)) in
    cast (wide (- wide (rounded_eta how s / decayed) / 1)).

  Lemma quotient_falls a a' b b' :
    0 <= a' <= a -> 1 <= b <= b' -> 0 <= wide (a' / b') <= wide (a / b).
  Proof.
    intros. assert (0 < / b' <= / b)
      by (split; [apply Rinv_0_lt_compat | apply Rinv_le_contravar]; lra).
    unfold Rdiv. split; [apply rounding_sign | apply wide_rounds]; easy || nra.
  Qed.

  Lemma counts_grow m n : (1 <= m <= n)%nat -> 1 <= IZR (Z.of_nat m) <= IZR (Z.of_nat n).
  Proof. split; apply IZR_le; lia. Qed.

  Lemma roots_grow a b : 1 <= a <= b -> 1 <= wide (sqrt a) <= wide (sqrt b).
  Proof. intro. rewrite <- one, <- sqrt_1. split; now apply wide_rounds, sqrt_le_1_alt. Qed.

  Lemma step_shrinks how s s' : valid s -> valid s' -> later s s' ->
    rounded_step how s <= rounded_step how s' <= 0.
  Proof.
    intros [] [] (? & ? & ? & _).
    assert (etas : 0 <= rounded_eta how s' <= rounded_eta how s).
    { destruct how; [easy | apply quotient_falls; [easy |] ..]; try apply roots_grow;
        apply counts_grow; lia. }
    unfold rounded_step. rewrite !Rmult_0_r, (fixes_zero _ wide_rounds), Rplus_0_r, one.
    pose proof (quotient_falls _ _ 1 1 etas ltac:(lra)).
    split; [| rewrite <- (fixes_zero _ cast_rounds), <- (fixes_zero _ wide_rounds)];
      apply cast_rounds, wide_rounds; lra.
  Qed.

  (** What these recipes have in common. Of the settings, the divisor reads only eps and gamma. *)
  Definition plain how (k : settings R -> Op.coefficients R) := forall s,
    let bare := k (Settings 0 0 0 (eps s) (gamma s) 0 0 0 0 0 0 1 1 1) in
    Op.eps_inside (k s) = Op.eps_inside bare /\ Op.eps_outside (k s) = Op.eps_outside bare /\
    Op.gamma (k s) = Op.gamma bare /\ Op.root_scale (k s) = cast (wide (1 / wide (sqrt 1))) /\
    Op.step (k s) = rounded_step how s.

  Lemma plain_is_steady how k s s' :
    plain how k -> valid s -> valid s' -> later s s' -> steady (k s) (k s').
  Proof.
    intros common ok ok' order. pose proof (step_shrinks how s s' ok ok' order).
    assert (0 <= cast (wide (1 / wide (sqrt 1))))
      by (rewrite sqrt_1, one; do 2 (apply rounding_sign; [easy |]); lra).
    destruct order as (_ & _ & _ & same_eps & same_gamma).
    pose proof (common s) as this. pose proof (common s') as next.
    cbv zeta in *. rewrite same_eps, same_gamma in next. split; lra.
  Qed.
End Recipe.

(** Compares names, as unfolding two different bodies is slow. *)
Ltac same_name := cbv [traced]; lazymatch goal with |- ?b = ?b => exact eq_refl end.

Ltac recognise_body :=
  lazymatch goal with |- has_monotone_body ?d (body ?r) =>
    lazymatch eval hnf in r with Rule _ _ ?b _ _ _ => change (has_monotone_body d b) end
  end;
  cbv [has_monotone_body algorithm_of boxed];
  solve [ same_name | right; same_name
        | left; (exists One + exists General + exists ThreeQuarters + exists Half + exists Quarter +
                 exists Zero); same_name ].

Theorem monotone_rules_are_steady : monotone_rules_are_steady_statement.
Proof.
  intros d eps_is_0 r wide cast pow tiny s s' listed which ? ? ? ? ? ? k.
  assert (checked : Forall (fun '(d, _, r) =>
    match algorithm_of d with
    | AdaGrad | AdaGradScalar | AMSGrad | AdamixMax =>
        has_monotone_body d (body r) /\ plain wide cast (lr_schedule d)
          (fun s => Op.map_coefficients cast (recipe r R (rounded wide pow tiny) s))
    | _ => True
    end) Rules.paper).
  { each_item; cbv beta iota delta [algorithm_of];
      [exact I || (split; [recognise_body | intro; repeat apply conj; exact eq_refl]) ..]. }
  rewrite Forall_forall in checked. specialize (checked _ listed). cbv beta iota in checked.
  destruct which as [is | [is | [is | [is | []]]]]; rewrite <- is in checked;
    destruct checked as [? common];
    (split; [| apply plain_is_steady with (4 := common)]; assumption).
Qed.

(** paper.amsgrad under eta/sqrt t at steps 2 and 3, in binary64 and cast to binary32. *)
Example monotone_rules_are_steady_example :
  let s t := Settings 0.001 0.9 0.999 1e-8 1 0 0 0 0 0 0 1 t 1 in
  let o := rounded (round_to 53 1024) power (tiny 1024) in
  let k t := Op.map_coefficients round32 (recipe Rules.paper_amsgrad_lr_over_root_t R o (s t)) in
  steady (k 2%nat) (k 3%nat).
Proof.
  intro s. assert (settings : forall t, (1 <= t)%nat -> valid (s t)) by (split; cbn; auto; lra).
  apply (monotone_rules_are_steady (Method AMSGrad false InverseSqrt Constant) false);
    try now apply round_to_is_rounding.
  - member.
  - cbn. auto.
  - now apply round_to_fixes, small_integer.
  - apply settings. lia.
  - apply settings. lia.
  - repeat split; cbn; lra || lia.
Qed.
