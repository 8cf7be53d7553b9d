(** The twin of each traced primitive. Nothing here knows what a primitive computes, so an edit to
    the C++ needs none here. Use them qualified, as [Primitives.ema]. *)
Require Import Coq.derive.Derive.
From Truestep Require Import Certificate.Twins Certificate.Derivation.
From Truestep Require Traced.Envelope Traced.General Traced.Stores.

Derive one SuchThat (twin one Envelope.one) As one_twin. Proof. derive. Qed.
Derive constant SuchThat (twin constant Envelope.constant) As constant_twin. Proof. derive. Qed.
Derive count SuchThat (twin count Envelope.count) As count_twin. Proof. derive. Qed.
Derive plus SuchThat (twin plus Envelope.plus) As plus_twin. Proof. derive. Qed.
Derive complement SuchThat (twin complement Envelope.complement) As complement_twin.
Proof. derive. Qed.
Derive times SuchThat (twin times Envelope.times) As times_twin. Proof. derive. Qed.
Derive over SuchThat (twin over Envelope.over) As over_twin. Proof. derive. Qed.
Derive scalar_root SuchThat (twin scalar_root Envelope.scalar_root) As scalar_root_twin.
Proof. derive. Qed.
Derive correction SuchThat (twin correction Envelope.correction) As correction_twin.
Proof. derive. Qed.
Derive cancelling SuchThat (twin cancelling Envelope.cancelling) As cancelling_twin.
Proof. derive. Qed.
Derive addend SuchThat (twin addend Envelope.addend) As addend_twin. Proof. derive. Qed.
Derive weight SuchThat (twin weight Envelope.weight) As weight_twin. Proof. derive. Qed.
Derive factor SuchThat (twin factor Envelope.factor) As factor_twin. Proof. derive. Qed.
Derive ratio_factor SuchThat (twin ratio_factor Envelope.ratio_factor) As ratio_factor_twin.
Proof. derive. Qed.
Derive load SuchThat (twin load Envelope.load) As load_twin. Proof. derive. Qed.
Derive reload SuchThat (twin reload Envelope.reload) As reload_twin. Proof. derive. Qed.
Derive spread SuchThat (twin spread Envelope.spread) As spread_twin. Proof. derive. Qed.
Derive negate SuchThat (twin negate Envelope.negate) As negate_twin. Proof. derive. Qed.
Derive add SuchThat (twin add Envelope.add) As add_twin. Proof. derive. Qed.
Derive mix SuchThat (twin mix Envelope.mix) As mix_twin. Proof. derive. Qed.
Derive add_norm SuchThat (twin add_norm Envelope.add_norm) As add_norm_twin. Proof. derive. Qed.
Derive scale SuchThat (twin scale Envelope.scale) As scale_twin. Proof. derive. Qed.
Derive square SuchThat (twin square Envelope.square) As square_twin. Proof. derive. Qed.
Derive ema SuchThat (twin ema Envelope.ema) As ema_twin. Proof. derive. Qed.
Derive max SuchThat (twin max Envelope.max) As max_twin. Proof. derive. Qed.
Derive root SuchThat (twin root Envelope.root) As root_twin. Proof. derive. Qed.
Derive power SuchThat (twin power Envelope.power) As power_twin. Proof. derive. Qed.
Derive ratio SuchThat (twin ratio Envelope.ratio) As ratio_twin. Proof. derive. Qed.
Derive sign SuchThat (twin sign Envelope.sign) As sign_twin. Proof. derive. Qed.
Derive clamp SuchThat (twin clamp Envelope.clamp) As clamp_twin. Proof. derive. Qed.
Derive begin_sum SuchThat (twin begin_sum Envelope.begin_sum) As begin_sum_twin.
Proof. derive. Qed.
Derive subtract SuchThat (twin subtract Envelope.subtract) As subtract_twin. Proof. derive. Qed.
Derive subtract_decay SuchThat (twin subtract_decay Envelope.subtract_decay)
  As subtract_decay_twin. Proof. derive. Qed.
Derive end_sum SuchThat (twin end_sum Envelope.end_sum) As end_sum_twin. Proof. derive. Qed.

Derive product_factor SuchThat (twin product_factor General.product_factor) As product_factor_twin.
Proof. derive. Qed.
Derive adopt SuchThat (twin adopt General.adopt) As adopt_twin. Proof. derive. Qed.
Derive scalar_power SuchThat (twin scalar_power General.scalar_power) As scalar_power_twin.
Proof. derive. Qed.
Derive no_terms SuchThat (twin no_terms General.no_terms) As no_terms_twin. Proof. derive. Qed.
Derive add_term SuchThat (twin add_term General.add_term) As add_term_twin. Proof. derive. Qed.
Derive add_size SuchThat (twin add_size General.add_size) As add_size_twin. Proof. derive. Qed.
Derive sum SuchThat (twin sum General.sum) As sum_twin. Proof. derive. Qed.
Derive end_long_sum SuchThat (twin end_long_sum General.end_long_sum) As end_long_sum_twin.
Proof. derive. Qed.
Derive first_factor SuchThat (twin first_factor General.first_factor) As first_factor_twin.
Proof. derive. Qed.
Derive add_factor SuchThat (twin add_factor General.add_factor) As add_factor_twin.
Proof. derive. Qed.
Derive add_divisor SuchThat (twin add_divisor General.add_divisor) As add_divisor_twin.
Proof. derive. Qed.
Derive add_root SuchThat (twin add_root General.add_root) As add_root_twin. Proof. derive. Qed.
Derive add_root_divisor SuchThat (twin add_root_divisor General.add_root_divisor)
  As add_root_divisor_twin. Proof. derive. Qed.
Derive add_radicand SuchThat (twin add_radicand General.add_radicand) As add_radicand_twin.
Proof. derive. Qed.
Derive add_radicand_divisor SuchThat (twin add_radicand_divisor General.add_radicand_divisor)
  As add_radicand_divisor_twin. Proof. derive. Qed.
Derive product SuchThat (twin product General.product) As product_twin. Proof. derive. Qed.
Derive rounded SuchThat (twin rounded General.rounded) As rounded_twin. Proof. derive. Qed.
Derive loosen SuchThat (twin loosen General.loosen) As loosen_twin. Proof. derive. Qed.
Derive abs SuchThat (twin abs General.abs) As abs_twin. Proof. derive. Qed.
Derive whole_numbers SuchThat (twin whole_numbers General.whole_numbers) As whole_numbers_twin.
Proof. derive. Qed.
Derive less SuchThat (twin less General.less) As less_twin. Proof. derive. Qed.
Derive at_most SuchThat (twin at_most General.at_most) As at_most_twin. Proof. derive. Qed.
Derive equal SuchThat (twin equal General.equal) As equal_twin. Proof. derive. Qed.
Derive either SuchThat (twin either General.either) As either_twin. Proof. derive. Qed.
Derive select SuchThat (twin select General.select) As select_twin. Proof. derive. Qed.
Derive exponential SuchThat (twin exponential General.exponential) As exponential_twin.
Proof. derive. Qed.
Derive logarithm SuchThat (twin logarithm General.logarithm) As logarithm_twin. Proof. derive. Qed.
Derive cosine SuchThat (twin cosine General.cosine) As cosine_twin. Proof. derive. Qed.
Derive raise SuchThat (twin raise General.raise) As raise_twin. Proof. derive. Qed.
Derive whole_power SuchThat (twin whole_power General.whole_power) As whole_power_twin.
Proof. derive. Qed.

Derive store_param SuchThat (twin store_param Stores.store_param) As store_param_twin.
Proof. derive. Qed.
Derive stored SuchThat (twin stored Stores.stored) As stored_twin. Proof. derive. Qed.
Derive used SuchThat (twin used Stores.used) As used_twin. Proof. derive. Qed.

Create HintDb twins discriminated.
#[export] Hint Constants Opaque : twins.
#[export] Hint Resolve one_twin constant_twin count_twin plus_twin complement_twin times_twin
  over_twin scalar_root_twin correction_twin cancelling_twin addend_twin weight_twin factor_twin
  ratio_factor_twin load_twin reload_twin spread_twin negate_twin add_twin mix_twin add_norm_twin
  scale_twin square_twin ema_twin max_twin root_twin power_twin ratio_twin sign_twin clamp_twin
  begin_sum_twin subtract_twin subtract_decay_twin end_sum_twin product_factor_twin adopt_twin
  scalar_power_twin no_terms_twin add_term_twin add_size_twin sum_twin end_long_sum_twin
  first_factor_twin add_factor_twin add_divisor_twin add_root_twin add_root_divisor_twin
  add_radicand_twin add_radicand_divisor_twin product_twin rounded_twin loosen_twin abs_twin
  whole_numbers_twin less_twin at_most_twin equal_twin either_twin select_twin exponential_twin
  logarithm_twin cosine_twin raise_twin whole_power_twin store_param_twin stored_twin used_twin :
  twins.
