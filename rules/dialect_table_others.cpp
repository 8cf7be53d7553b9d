// The other libraries that run on a CPU. tests/libraries holds each row to its library.

#include "truestep/rules/dialect_rows.h"

namespace truestep::dialect_rows {
namespace {

constexpr Axes kTfRmsProp = with(kAverage, EpsPlace::inside, Momentum::heavy_ball, LrPlace::inside);
constexpr Axes kFairseqAdafactor = with(kAdafactor, Numerator::ema, DecayScale::step);
constexpr std::string_view kLongNames = "learning_rate=lr epsilon=eps";
constexpr std::string_view kTfAdagradAliases =
    "learning_rate=lr epsilon=eps initial_accumulator_value=initial_accumulator";
constexpr std::string_view kMlxAliases = "learning_rate=lr betas=beta1,beta2";
constexpr std::string_view kPaddleState = "moment1=m moment2=v moment2_max=vmax";
constexpr std::string_view kFairseqDefaults =
    "lr=1e-2 beta1=0 eps=1e-30 weight_decay=0 beta2_power=0.8 min_scale=1e-3 clip_threshold=1 "
    "relative_step=true warmup_init=false scale_parameter=true";
constexpr std::string_view kFairseqState =
    "exp_avg=m exp_avg_sq=v exp_avg_sq_row=row exp_avg_sq_col=col";

}  // namespace

std::vector<Dialect> of_other_libraries() {
  // clang-format off
  return {
      {"tf.adam", "TensorFlow's ApplyAdam and ApplyAdamWithAmsgrad", kRawAdam,
       "lr=1e-3 beta1=0.9 beta2=0.999 eps=1e-8 amsgrad=false", kLongNames, "vhat=vmax"},
      {"tf.momentum", "TensorFlow's ApplyMomentum", kHeavyBall, "lr= momentum=0 nesterov=false",
       "learning_rate=lr use_nesterov=nesterov", "accum=buffer momentum=buffer"},
      {"tf.kerasmomentum", "TensorFlow's ApplyKerasMomentum", kVelocity,
       "lr= momentum=0 nesterov=false", "learning_rate=lr use_nesterov=nesterov", "accum=buffer",
       true},
      {"tf.adagrad", "TensorFlow's ApplyAdagrad", with(kSum, EpsPlace::none),
       "lr= initial_accumulator=0.1",
       "learning_rate=lr initial_accumulator_value=initial_accumulator", "accum=v accumulator=v"},
      {"tf.adagradv2", "TensorFlow's ApplyAdagradV2", kSum, "lr= eps=1e-7 initial_accumulator=0.1",
       kTfAdagradAliases, "accum=v"},
      {"tf.rmsprop", "TensorFlow's ApplyRMSProp and ApplyCenteredRMSProp", kTfRmsProp,
       "lr= beta2=0.9 eps=1e-10 momentum=0 initial_accumulator=1 centered=false",
       "learning_rate=lr decay=beta2 rho=beta2 epsilon=eps",
       "ms=v rms=v mg=mean mom=buffer momentum=buffer"},

      {"deepspeed.cpuadam", "DeepSpeedCPUAdam", kAdamW,
       "lr=1e-3 beta1=0.9 beta2=0.999 eps=1e-8 weight_decay=0 bias_correction=true "
       "decoupled_weight_decay=true",
       "betas=beta1,beta2 adamw_mode=decoupled_weight_decay", kTorchState},
      {"deepspeed.fusedadam", "DeepSpeed's FusedAdam", kAdamW, kFusedAdam, kFusedAdamAliases,
       kTorchState},
      {"deepspeed.cpuadagrad", "DeepSpeedCPUAdagrad; for older releases add axis.decay=l2-squares",
       with(kSum, Decay::l2), "lr=1e-2 eps=1e-10 weight_decay=0", "", "exp_avg_sq=v"},
      {"deepspeed.cpulion", "The scalar loop of DeepSpeedCPULion, where zeros are positive",
       with(kLion, SignOfZero::plus), "lr=1e-3 beta1=0.9 beta2=0.999 weight_decay=0", kBetas,
       "exp_avg=m"},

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

      {"ensmallen.adam", "ens::Adam; from 3.10, give each of its rules batch_size=", kRawAdam,
       kPlainAdam, "epsilon=eps", ""},
      {"ensmallen.amsgrad", "ens::AMSGrad", with(kRawAdam, Maximum::raw), kPlainAdam, "epsilon=eps",
       "vImproved=vmax"},
      {"ensmallen.padam", "ens::Padam", with(kRawAdam, Maximum::raw, EpsPlace::inside, Power::gamma),
       "lr=1e-3 beta1=0.9 beta2=0.999 eps=1e-8 gamma=0.5", "partial=gamma/2 epsilon=eps",
       "vImproved=vmax"},
      {"ensmallen.momentumsgd", "ens::MomentumSGD; ens::NesterovMomentumSGD with nesterov=true",
       kVelocity, "lr=1e-2 momentum=0.5 nesterov=false", "", "velocity=buffer", true},
      {"ensmallen.adagrad", "ens::AdaGrad", kSum, "lr=1e-2 eps=1e-8", "epsilon=eps",
       "squaredGradient=v"},
      {"ensmallen.rmsprop", "ens::RMSProp", kAverage, "lr=1e-2 beta2=0.99 eps=1e-8",
       "alpha=beta2 epsilon=eps", "meanSquaredGradient=v"},

      {"mlx.sgd", "mlx.optimizers.SGD", with(kHeavyBall, Decay::l2),
       "lr= weight_decay=0 momentum=0 dampening=0 nesterov=false", "learning_rate=lr", "v=buffer"},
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
