// The classes with quantised state, as they step on a CPU. tests/libraries holds each to its class.

#include "truestep/rules/dialect_rows.h"

namespace truestep::dialect_rows {
namespace {

Dialect stored_as(std::string_view profile, Dialect row) {
  row.profile = profile;
  return row;
}

}  // namespace

std::vector<Dialect> with_quantised_state() {
  constexpr std::string_view
      bytes = "compute=float32 state=float32 codec=bitsandbytes",
      signed_bytes = "compute=float32 state=float32 codec=bitsandbytes signed_book=true",
      ao8 = "compute=float32 codec=torchao-8bit", ao4 = "compute=float32 codec=torchao-4bit",
      fp8 = "compute=float32 codec=torchao-fp8";
  constexpr std::string_view
      adam = "lr=1e-3 beta1=0.9 beta2=0.999 eps=1e-8 weight_decay=0",
      ao_adam = "lr=1e-3 beta1=0.9 beta2=0.999 eps=1e-8 weight_decay=0 amsgrad=false",
      ao_adamw = "lr=1e-3 beta1=0.9 beta2=0.999 eps=1e-8 weight_decay=1e-2 amsgrad=false",
      ao_state = "exp_avg=m exp_avg_sq=v max_exp_avg_sq=vmax";
  constexpr Axes with_l2 = with(kAdam, Decay::l2);
  // clang-format off
  return {
      stored_as(bytes, {"bitsandbytes.adam8bit", "bitsandbytes' 8-bit Adam, whose decay is AdamW's",
                        kAdamW, adam, kBetas, "state1=m state2=v"}),
      stored_as(bytes, {"bitsandbytes.adamw8bit", "bitsandbytes' 8-bit AdamW", kAdamW, kPlainAdamW,
                        kBetas, "state1=m state2=v"}),
      stored_as(bytes, {"bitsandbytes.lion8bit", "bitsandbytes' 8-bit Lion", kLion,
                        "lr=1e-4 beta1=0.9 beta2=0.99 weight_decay=0", kBetas, "state1=m"}),
      stored_as(bytes, {"bitsandbytes.sgd8bit", "bitsandbytes' 8-bit SGD",
                        with(kHeavyBall, FirstStep::seed, Decay::l2), "lr= weight_decay=0 momentum=0",
                        "", "state1=buffer"}),
      stored_as(signed_bytes, {"bitsandbytes.adagrad8bit", "bitsandbytes' 8-bit Adagrad",
                               with(kSum, Decay::l2), "lr=1e-2 eps=1e-10 weight_decay=0", "", "state1=v"}),
      stored_as(signed_bytes, {"bitsandbytes.rmsprop8bit", "bitsandbytes' 8-bit RMSprop",
                               with(kAverage, Decay::l2), "lr=1e-2 beta2=0.99 eps=1e-8 weight_decay=0",
                               "alpha=beta2", "state1=v"}),
      stored_as(ao8, {"torchao.adam8bit", "torchao's 8-bit Adam", with_l2, ao_adam, kBetas, ao_state}),
      stored_as(ao8, {"torchao.adamw8bit", "torchao's 8-bit AdamW", kAdamW, ao_adamw, kBetas, ao_state}),
      stored_as(ao4, {"torchao.adam4bit", "torchao's 4-bit Adam", with_l2, ao_adam, kBetas, ao_state}),
      stored_as(ao4, {"torchao.adamw4bit", "torchao's 4-bit AdamW", kAdamW, ao_adamw, kBetas, ao_state}),
      stored_as(fp8, {"torchao.adamfp8", "torchao's FP8 Adam", with_l2, ao_adam, kBetas, ao_state}),
      stored_as(fp8, {"torchao.adamwfp8", "torchao's FP8 AdamW", kAdamW, ao_adamw, kBetas, ao_state}),
  };
  // clang-format on
}

}  // namespace truestep::dialect_rows
