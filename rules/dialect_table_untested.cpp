// Libraries that no test here runs. Each report that uses one of these rows says so.

#include "truestep/rules/dialect_rows.h"

namespace truestep::dialect_rows {
namespace {

constexpr std::string_view kBurnAliases = "beta_1=beta1 beta_2=beta2 epsilon=eps";
constexpr std::string_view kBurnState = "moment_1=m moment_2=v max_moment_2=vmax";
constexpr std::string_view kJuliaAliases = "eta=lr beta=beta1,beta2 epsilon=eps";

}  // namespace

std::vector<Dialect> untested() {
  // clang-format off
  return {
      {"deepspeed.fusedlion", "DeepSpeed's FusedLion", with(kLion, SignOfZero::minus),
       "lr=1e-3 beta1=0.9 beta2=0.999 weight_decay=0", kBetas, "exp_avg=m"},

      {"apex.fusedadam", "Apex's FusedAdam", kAdamW, kFusedAdam, kFusedAdamAliases, kTorchState},

      {"bitsandbytes.adam", "bitsandbytes' 32-bit Adam on CUDA; elsewhere add axis.decay=pre",
       with(kAdam, Decay::post), "lr=1e-3 beta1=0.9 beta2=0.999 eps=1e-8 weight_decay=0", kBetas,
       "state1=m state2=v"},
      {"bitsandbytes.adamw", "bitsandbytes' 32-bit AdamW on CUDA; elsewhere add axis.decay=pre",
       with(kAdam, Decay::post), kPlainAdamW, kBetas, "state1=m state2=v"},

      {"ggml.adamw", "ggml's AdamW", kAdamW,
       "lr=1e-3 beta1=0.9 beta2=0.999 eps=1e-8 weight_decay=0", "alpha=lr wd=weight_decay", ""},
      {"ggml.sgd", "ggml's SGD", with({}, Decay::pre), "lr=1e-3 weight_decay=0",
       "alpha=lr wd=weight_decay", ""},

      {"llmc.adamw", "llm.c's AdamW, as its CUDA trainer calls it", kAdamW,
       "lr= beta1=0.9 beta2=0.95 eps=1e-8 weight_decay=0",
       "learning_rate=lr", "m_memory=m v_memory=v"},

      {"padam.padam", "Padam, in its authors' code", with(kRawAdam, Power::gamma, Decay::l2),
       "lr=0.1 beta1=0.9 beta2=0.999 eps=1e-8 gamma=0.5 weight_decay=0 amsgrad=true",
       "betas=beta1,beta2 partial=gamma/2", "exp_avg=m exp_avg_sq=v max_exp_avg_sq=vmax"},

      {"burn.sgd", "Burn's Sgd", with(kHeavyBall, FirstStep::seed, Decay::l2),
       "lr= weight_decay=0 momentum=0 dampening=0.1 nesterov=false", "", "velocity=buffer"},
      {"burn.adagrad", "Burn's AdaGrad", with(kSum, Decay::l2),
       "lr= eps=1e-5 weight_decay=0 lr_decay=0", "epsilon=eps", "sum=v"},
      {"burn.rmsprop", "Burn's RmsProp", with(kAverage, Momentum::heavy_ball, Decay::l2),
       "lr= beta2=0.99 eps=1e-5 weight_decay=0 momentum=0.9 centered=false",
       "alpha=beta2 epsilon=eps", "square_avg=v grad_avg=mean buf=buffer"},
      {"burn.adam", "Burn's Adam", with(kAdam, Decay::l2),
       "lr= beta1=0.9 beta2=0.999 eps=1e-5 weight_decay=0 amsgrad=false", kBurnAliases, kBurnState},
      {"burn.adamw", "Burn's AdamW", kAdamW,
       "lr= beta1=0.9 beta2=0.999 eps=1e-5 weight_decay=1e-4 amsgrad=false", kBurnAliases,
       kBurnState},

      {"candle.sgd", "candle's SGD", {}, "lr=", "learning_rate=lr", ""},
      {"candle.adamw", "candle's AdamW", kAdamW, kPlainAdamW, "", "first_moment=m second_moment=v"},

      {"optimisers.momentum", "Optimisers.jl's Momentum", kVelocity, "lr=1e-2 momentum=0.9",
       "eta=lr rho=momentum", ""},
      {"optimisers.nesterov", "Optimisers.jl's Nesterov", with(kVelocity, Momentum::nesterov),
       "lr=1e-3 momentum=0.9", "eta=lr rho=momentum", "", true},
      {"optimisers.adagrad", "Optimisers.jl's AdaGrad", with(kSum, Start::eps), "lr=0.1 eps=1e-8",
       "eta=lr epsilon=eps", ""},
      {"optimisers.rmsprop", "Optimisers.jl's RMSProp", kAverage,
       "lr=1e-3 beta2=0.9 eps=1e-8 centered=false", "eta=lr rho=beta2 epsilon=eps centred=centered",
       ""},
      {"optimisers.adam", "Optimisers.jl's Adam", kAdam, kPlainAdam, kJuliaAliases, ""},
      {"optimisers.adamw", "Optimisers.jl's AdamW", kAdamW,
       "lr=1e-3 beta1=0.9 beta2=0.999 eps=1e-8 weight_decay=0 couple=true",
       "eta=lr beta=beta1,beta2 epsilon=eps lambda=weight_decay", ""},
      {"optimisers.amsgrad", "Optimisers.jl's AMSGrad", with(kMoments, Maximum::raw, Start::eps),
       kPlainAdam, kJuliaAliases, ""},
  };
  // clang-format on
}

}  // namespace truestep::dialect_rows
