// Libraries that no test here runs. Each report that uses one of these rows says so.

#include "truestep/rules/dialect_rows.h"

namespace truestep::dialect_rows {
namespace {

constexpr Axes kAdamW = with(kAdam, Decay::pre);
constexpr Axes kRawAdam = with(kAdam, EpsScale::raw);
constexpr Axes kTfRmsProp = with(kAverage, EpsPlace::inside, Momentum::heavy_ball, LrPlace::inside);
constexpr Axes kVelocity = with(kHeavyBall, LrPlace::inside);
constexpr Axes kFairseqAdafactor = with(kAdafactor, Numerator::ema, DecayScale::step);

constexpr std::string_view kBetas = "betas=beta1,beta2";
constexpr std::string_view kTorchState = "exp_avg=m exp_avg_sq=v";
constexpr std::string_view kFusedAdam =
    "lr=1e-3 beta1=0.9 beta2=0.999 eps=1e-8 weight_decay=0 bias_correction=true "
    "decoupled_weight_decay=true";
constexpr std::string_view kFusedAdamAliases =
    "betas=beta1,beta2 adam_w_mode=decoupled_weight_decay";
constexpr std::string_view kPlainAdam = "lr=1e-3 beta1=0.9 beta2=0.999 eps=1e-8";
constexpr std::string_view kPlainAdamW = "lr=1e-3 beta1=0.9 beta2=0.999 eps=1e-8 weight_decay=1e-2";
constexpr std::string_view kLongNames = "learning_rate=lr epsilon=eps";
constexpr std::string_view kTfAdagradAliases =
    "learning_rate=lr epsilon=eps initial_accumulator_value=initial_accumulator";
constexpr std::string_view kMlxAliases = "learning_rate=lr betas=beta1,beta2";
constexpr std::string_view kBurnAliases = "beta_1=beta1 beta_2=beta2 epsilon=eps";
constexpr std::string_view kBurnState = "moment_1=m moment_2=v max_moment_2=vmax";
constexpr std::string_view kJuliaAliases = "eta=lr beta=beta1,beta2 epsilon=eps";
constexpr std::string_view kPaddleState = "moment1=m moment2=v moment2_max=vmax";
constexpr std::string_view kFairseqDefaults =
    "lr=1e-2 beta1=0 eps=1e-30 weight_decay=0 beta2_power=0.8 min_scale=1e-3 clip_threshold=1 "
    "relative_step=true warmup_init=false scale_parameter=true";
constexpr std::string_view kFairseqState =
    "exp_avg=m exp_avg_sq=v exp_avg_sq_row=row exp_avg_sq_col=col";

}  // namespace

std::vector<Dialect> untested() {
  // clang-format off
  return {
      {"tf.adam", "TensorFlow's ApplyAdam and ApplyAdamWithAmsgrad", kRawAdam,
       "lr=1e-3 beta1=0.9 beta2=0.999 eps=1e-8 amsgrad=false", kLongNames, "vhat=vmax"},
      {"tf.momentum", "TensorFlow's ApplyMomentum", kHeavyBall, "lr= momentum=0 nesterov=false",
       "learning_rate=lr use_nesterov=nesterov", "accum=buffer"},
      {"tf.kerasmomentum", "TensorFlow's ApplyKerasMomentum", kVelocity,
       "lr= momentum=0 nesterov=false", "use_nesterov=nesterov", "accum=buffer", true},
      {"tf.adagrad", "TensorFlow's ApplyAdagrad", with(kSum, EpsPlace::none),
       "lr= initial_accumulator=0.1",
       "learning_rate=lr initial_accumulator_value=initial_accumulator", "accum=v"},
      {"tf.adagradv2", "TensorFlow's ApplyAdagradV2", kSum, "lr= eps=1e-7 initial_accumulator=0.1",
       kTfAdagradAliases, "accum=v"},
      {"tf.rmsprop", "TensorFlow's ApplyRMSProp and ApplyCenteredRMSProp", kTfRmsProp,
       "lr= beta2=0.9 eps=1e-10 momentum=0 initial_accumulator=1 centered=false",
       "learning_rate=lr decay=beta2 rho=beta2 epsilon=eps", "ms=v mg=mean mom=buffer"},

      {"deepspeed.cpuadam", "DeepSpeedCPUAdam", kAdamW,
       "lr=1e-3 beta1=0.9 beta2=0.999 eps=1e-8 weight_decay=0 decoupled_weight_decay=true",
       "betas=beta1,beta2 adamw_mode=decoupled_weight_decay", kTorchState},
      {"deepspeed.fusedadam", "DeepSpeed's FusedAdam", kAdamW, kFusedAdam, kFusedAdamAliases,
       kTorchState},
      {"deepspeed.cpuadagrad", "DeepSpeedCPUAdagrad, whose decay enters v alone",
       with(kSum, Decay::l2_squares), "lr=1e-2 eps=1e-10 weight_decay=0", "", "exp_avg_sq=v"},
      {"deepspeed.fusedlion", "DeepSpeed's FusedLion", with(kLion, SignOfZero::minus),
       "lr=1e-3 beta1=0.9 beta2=0.999 weight_decay=0", kBetas, "exp_avg=m"},
      {"deepspeed.cpulion", "The scalar loop of DeepSpeedCPULion, where zeros are positive",
       with(kLion, SignOfZero::plus), "lr=1e-3 beta1=0.9 beta2=0.999 weight_decay=0", kBetas,
       "exp_avg=m"},
      {"apex.fusedadam", "Apex's FusedAdam", kAdamW, kFusedAdam, kFusedAdamAliases, kTorchState},

      {"bitsandbytes.adam", "bitsandbytes' 32-bit Adam on CUDA; elsewhere add axis.decay=pre",
       with(kAdam, Decay::post), "lr=1e-3 beta1=0.9 beta2=0.999 eps=1e-8 weight_decay=0", kBetas,
       "state1=m state2=v"},
      {"bitsandbytes.adamw", "bitsandbytes' 32-bit AdamW on CUDA; elsewhere add axis.decay=pre",
       with(kAdam, Decay::post), kPlainAdamW, kBetas, "state1=m state2=v"},
      {"bitsandbytes.sgd", "bitsandbytes' 32-bit SGD", with(kHeavyBall, FirstStep::seed, Decay::l2),
       "lr= weight_decay=0 momentum=0", "", "state1=buffer"},
      {"bitsandbytes.adagrad", "bitsandbytes' 32-bit Adagrad", with(kSum, Decay::l2),
       "lr=1e-2 eps=1e-10 weight_decay=0", "", "state1=v"},
      {"bitsandbytes.rmsprop", "bitsandbytes' 32-bit RMSprop", with(kAverage, Decay::l2),
       "lr=1e-2 beta2=0.99 eps=1e-8 weight_decay=0", "alpha=beta2", "state1=v"},
      {"bitsandbytes.lion", "bitsandbytes' 32-bit Lion on the CPU", kLion,
       "lr=1e-4 beta1=0.9 beta2=0.99 weight_decay=0", kBetas, "state1=m"},

      {"onnx.adam", "ONNX's Adam, whose T is the step less 1",
       with(kRawAdam, Correction::lagged, Decay::l2),
       "lr= beta1=0.9 beta2=0.999 eps=1e-6 weight_decay=0 post_decay=0",
       "R=lr alpha=beta1 beta=beta2 epsilon=eps norm_coefficient=weight_decay "
       "norm_coefficient_post=post_decay", "V=m H=v"},
      {"onnx.adagrad", "ONNX's Adagrad", with(kSum, Decay::l2),
       "lr= eps=1e-6 weight_decay=0 lr_decay=0 initial_accumulator=0",
       "R=lr epsilon=eps norm_coefficient=weight_decay decay_factor=lr_decay", "H=v"},
      {"onnx.momentum", "ONNX's Momentum", with(kHeavyBall, FirstStep::seed, Decay::l2),
       "lr= weight_decay=0 momentum=0 dampening=0 nesterov=false",
       "R=lr alpha=momentum beta=1-dampening norm_coefficient=weight_decay mode=standard|nesterov",
       "V=buffer"},

      {"ggml.adamw", "ggml's AdamW", kAdamW,
       "lr=1e-3 beta1=0.9 beta2=0.999 eps=1e-8 weight_decay=0", "alpha=lr wd=weight_decay", ""},
      {"ggml.sgd", "ggml's SGD", with({}, Decay::pre), "lr=1e-3 weight_decay=0",
       "alpha=lr wd=weight_decay", ""},
      {"llmc.adamw", "llm.c's AdamW", kAdamW, "lr= beta1=0.9 beta2=0.999 eps=1e-8 weight_decay=0",
       "learning_rate=lr", "m_memory=m v_memory=v"},

      {"ensmallen.adam", "ens::Adam; lr is its step size over its batch size", kRawAdam, kPlainAdam,
       "", ""},
      {"ensmallen.amsgrad", "ens::AMSGrad", with(kRawAdam, Maximum::raw), kPlainAdam, "",
       "vImproved=vmax"},
      {"ensmallen.padam", "ens::Padam", with(kRawAdam, Maximum::raw, EpsPlace::inside, Power::gamma),
       "lr=1e-3 beta1=0.9 beta2=0.999 eps=1e-8 gamma=0.5", "partial=gamma/2 epsilon=eps",
       "vImproved=vmax"},
      {"ensmallen.momentumsgd", "ens::MomentumSGD; ens::NesterovMomentumSGD with nesterov=true",
       kVelocity, "lr=1e-2 momentum=0.5 nesterov=false", "", "velocity=buffer", true},
      {"ensmallen.adagrad", "ens::AdaGrad", kSum, "lr=1e-2 eps=1e-8", "epsilon=eps", ""},
      {"ensmallen.rmsprop", "ens::RMSProp", kAverage, "lr=1e-2 beta2=0.99 eps=1e-8",
       "alpha=beta2 epsilon=eps", ""},
      {"padam.padam", "Padam, in its authors' code", with(kRawAdam, Power::gamma, Decay::l2),
       "lr=0.1 beta1=0.9 beta2=0.999 eps=1e-8 gamma=0.5 weight_decay=0 amsgrad=true",
       "betas=beta1,beta2 partial=gamma/2", "exp_avg=m exp_avg_sq=v max_exp_avg_sq=vmax"},

      {"mlx.sgd", "mlx.optimizers.SGD", with(kHeavyBall, Decay::l2),
       "lr= weight_decay=0 momentum=0 dampening=0 nesterov=false", "learning_rate=lr", ""},
      {"mlx.adagrad", "mlx.optimizers.Adagrad", kSum, "lr= eps=1e-8", "learning_rate=lr", ""},
      {"mlx.rmsprop", "mlx.optimizers.RMSprop", kAverage, "lr= beta2=0.99 eps=1e-8",
       "learning_rate=lr alpha=beta2", ""},
      {"mlx.adam", "mlx.optimizers.Adam", kMoments,
       "lr= beta1=0.9 beta2=0.999 eps=1e-8 bias_correction=false", kMlxAliases, ""},
      {"mlx.adamw", "mlx.optimizers.AdamW", with(kMoments, Decay::pre),
       "lr= beta1=0.9 beta2=0.999 eps=1e-8 weight_decay=1e-2 bias_correction=false", kMlxAliases, ""},
      {"mlx.lion", "mlx.optimizers.Lion", kLion, "lr= beta1=0.9 beta2=0.99 weight_decay=0",
       kMlxAliases, ""},
      {"mlx.adafactor", "mlx.optimizers.Adafactor", kFairseqAdafactor, kFairseqDefaults,
       "learning_rate=lr beta_1=beta1 eps=eps,min_scale decay_rate=-beta2_power", kFairseqState},
      {"transformers.adafactor", "transformers.Adafactor", kFairseqAdafactor, kFairseqDefaults,
       "eps=eps,min_scale decay_rate=-beta2_power", kFairseqState},
      {"timm.rmsproptf", "timm's RMSpropTF", with(kTfRmsProp, Decay::l2),
       "lr=1e-2 beta2=0.9 eps=1e-10 weight_decay=0 momentum=0 initial_accumulator=1 centered=false "
       "decoupled_weight_decay=false lr_in_momentum=true",
       "alpha=beta2 decoupled_decay=decoupled_weight_decay",
       "square_avg=v grad_avg=mean momentum_buffer=buffer"},

      {"tinygrad.sgd", "tinygrad's SGD", with(kHeavyBall, Decay::l2),
       "lr=1e-3 weight_decay=0 momentum=0 nesterov=false lr_in_momentum=false",
       "classic=lr_in_momentum", "b=buffer"},
      {"tinygrad.adam", "tinygrad's Adam", kAdam, kPlainAdam, "b1=beta1 b2=beta2", ""},
      {"tinygrad.adamw", "tinygrad's AdamW", kAdamW, kPlainAdamW, "b1=beta1 b2=beta2", ""},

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

      {"paddle.momentum", "paddle.optimizer.Momentum", with(kHeavyBall, Decay::l2),
       "lr=1e-3 weight_decay=0 momentum=0.9 nesterov=false",
       "learning_rate=lr use_nesterov=nesterov", "velocity=buffer"},
      {"paddle.adagrad", "paddle.optimizer.Adagrad", with(kSum, Decay::l2),
       "lr= eps=1e-6 weight_decay=0 initial_accumulator=0", kTfAdagradAliases, "moment=v"},
      {"paddle.rmsprop", "paddle.optimizer.RMSProp", with(kTfRmsProp, Decay::l2),
       "lr= beta2=0.95 eps=1e-6 weight_decay=0 momentum=0 centered=false",
       "learning_rate=lr rho=beta2 epsilon=eps", "mean_square=v mean_grad=mean momentum=buffer"},
      {"paddle.adam", "paddle.optimizer.Adam", with(kAdam, Decay::l2),
       "lr=1e-3 beta1=0.9 beta2=0.999 eps=1e-8 weight_decay=0 amsgrad=false", kLongNames,
       kPaddleState},
      {"paddle.adamw", "paddle.optimizer.AdamW", kAdamW,
       "lr=1e-3 beta1=0.9 beta2=0.999 eps=1e-8 weight_decay=1e-2 amsgrad=false", kLongNames,
       kPaddleState},
  };
  // clang-format on
}

}  // namespace truestep::dialect_rows
