// What each source computes, and its defaults. The library rows are confirmed against PyTorch 2.10,
// Optax 0.2.8 and Keras 3.15 by tests/frameworks.

#include "truestep/rules/dialects.h"

namespace truestep {
namespace {

constexpr Axes kSum{.accumulator = Accumulator::sum};
constexpr Axes kAverage{.accumulator = Accumulator::ema};
constexpr Axes kMoments{.numerator = Numerator::ema, .accumulator = Accumulator::ema};
constexpr Axes kLion{.numerator = Numerator::sign, .decay = Decay::pre};

constexpr void put(Axes& axes, Maximum value) { axes.maximum = value; }
constexpr void put(Axes& axes, Correction value) { axes.correction = value; }
constexpr void put(Axes& axes, EpsPlace value) { axes.eps = value; }
constexpr void put(Axes& axes, EpsScale value) { axes.eps_scale = value; }
constexpr void put(Axes& axes, Power value) { axes.power = value; }
constexpr void put(Axes& axes, Momentum value) { axes.momentum = value; }
constexpr void put(Axes& axes, FirstStep value) { axes.first_step = value; }
constexpr void put(Axes& axes, LrPlace value) { axes.lr = value; }
constexpr void put(Axes& axes, Decay value) { axes.decay = value; }

template <class... Values>
constexpr Axes with(Axes axes, Values... values) {
  (put(axes, values), ...);
  return axes;
}

constexpr Axes kAdam = with(kMoments, Correction::on);

constexpr std::string_view kTorchAdamState = "exp_avg=m exp_avg_sq=v max_exp_avg_sq=vmax";
constexpr std::string_view kOptaxAdamAliases =
    "learning_rate=lr b1=beta1 b2=beta2 mu_dtype=state.m";
constexpr std::string_view kKerasAdamAliases =
    "learning_rate=lr beta_1=beta1 beta_2=beta2 epsilon=eps";
constexpr std::string_view kKerasAdamState = "momentum=m velocity=v velocity_hat=vmax";

}  // namespace

const std::vector<Dialect>& all_dialects() {
  // clang-format off
  static const std::vector<Dialect> table{
      {"paper.gd", "Gradient descent", {}, "lr=", "", ""},
      {"paper.sgd", "Stochastic gradient descent", {}, "lr=", "", ""},
      {"paper.adagrad", "Diagonal AdaGrad", kSum, "lr= eps=0 initial_accumulator=0", "", ""},
      {"paper.adagrad-scalar", "AdaGrad with one step size, from the gradient's norm",
       {.accumulator = Accumulator::norm}, "lr= eps=0 initial_accumulator=0", "", ""},
      {"paper.rmsprop", "RMSProp", kAverage, "lr= beta2=0.9 eps=0", "", ""},
      {"paper.adam", "Adam without bias correction, eps outside the root", kMoments,
       "lr= beta1=0.9 beta2=0.999 eps=1e-8", "", ""},
      {"paper.adam-eps-inside", "Adam without bias correction, eps under the root",
       with(kMoments, EpsPlace::inside), "lr= beta1=0.9 beta2=0.999 eps=1e-8", "", ""},
      {"paper.amsgrad", "AMSGrad without bias correction", with(kMoments, Maximum::raw),
       "lr= beta1=0.9 beta2=0.999 eps=1e-8", "", ""},
      {"paper.adamix", "Adamix: Adam's divisor raised to the power gamma",
       with(kMoments, Power::gamma),
       "lr= beta1=0.9 beta2=0.999 eps=1e-8 gamma=0.5 amsgrad=false", "", ""},

      {"torch.sgd", "torch.optim.SGD",
       with({}, Momentum::heavy_ball, FirstStep::seed, Decay::l2),
       "lr=1e-3 weight_decay=0 momentum=0 dampening=0 nesterov=false maximize=false",
       "", "momentum_buffer=buffer"},
      {"torch.adagrad", "torch.optim.Adagrad", with(kSum, Decay::l2),
       "lr=1e-2 eps=1e-10 weight_decay=0 lr_decay=0 initial_accumulator=0 maximize=false",
       "initial_accumulator_value=initial_accumulator", "sum=v"},
      {"torch.rmsprop", "torch.optim.RMSprop", with(kAverage, Momentum::heavy_ball, Decay::l2),
       "lr=1e-2 beta2=0.99 eps=1e-8 weight_decay=0 momentum=0 centered=false maximize=false",
       "alpha=beta2", "square_avg=v grad_avg=mean momentum_buffer=buffer"},
      {"torch.adam", "torch.optim.Adam; AMSGrad with amsgrad=true", with(kAdam, Decay::l2),
       "lr=1e-3 beta1=0.9 beta2=0.999 eps=1e-8 weight_decay=0 amsgrad=false maximize=false "
       "decoupled_weight_decay=false",
       "betas=beta1,beta2", kTorchAdamState},
      {"torch.adamw", "torch.optim.AdamW", with(kAdam, Decay::pre),
       "lr=1e-3 beta1=0.9 beta2=0.999 eps=1e-8 weight_decay=1e-2 amsgrad=false maximize=false",
       "betas=beta1,beta2", kTorchAdamState},

      {"optax.sgd", "optax.sgd", with({}, Momentum::heavy_ball), "lr= momentum=0 nesterov=false",
       "learning_rate=lr accumulator_dtype=state.buffer", "trace=buffer"},
      {"optax.adagrad", "optax.adagrad", with(kSum, EpsPlace::inside),
       "lr= eps=1e-7 initial_accumulator=0.1",
       "learning_rate=lr initial_accumulator_value=initial_accumulator", "sum_of_squares=v"},
      {"optax.rmsprop", "optax.rmsprop",
       with(kAverage, EpsPlace::inside, Momentum::heavy_ball, LrPlace::inside),
       "lr= beta2=0.9 eps=1e-8 momentum=0 initial_accumulator=0 nesterov=false centered=false "
       "eps_in_sqrt=true bias_correction=false",
       "learning_rate=lr decay=beta2 initial_scale=initial_accumulator",
       "nu=v mu=mean trace=buffer", true},
      {"optax.adam", "optax.adam; NAdam with nesterov=true", kAdam,
       "lr= beta1=0.9 beta2=0.999 eps=1e-8 eps_root=0 nesterov=false",
       kOptaxAdamAliases, "mu=m nu=v"},
      {"optax.adamw", "optax.adamw", with(kAdam, Decay::pre),
       "lr= beta1=0.9 beta2=0.999 eps=1e-8 eps_root=0 weight_decay=1e-4 nesterov=false",
       kOptaxAdamAliases, "mu=m nu=v"},
      {"optax.amsgrad", "optax.amsgrad", with(kAdam, Maximum::hat),
       "lr= beta1=0.9 beta2=0.999 eps=1e-8 eps_root=0 bias_correction_mu=true "
       "bias_correction_nu=true",
       kOptaxAdamAliases, "mu=m nu=v nu_max=vmax"},
      {"optax.lion", "optax.lion", kLion, "lr= beta1=0.9 beta2=0.99 weight_decay=1e-3",
       kOptaxAdamAliases, "mu=m"},

      {"keras.sgd", "keras.optimizers.SGD",
       with({}, Momentum::heavy_ball, LrPlace::inside, Decay::pre),
       "lr=1e-2 weight_decay=0 momentum=0 nesterov=false",
       "learning_rate=lr", "momentum=buffer", true},
      {"keras.adagrad", "keras.optimizers.Adagrad", with(kSum, EpsPlace::inside, Decay::pre),
       "lr=1e-3 eps=1e-7 weight_decay=0 initial_accumulator=0.1",
       "learning_rate=lr epsilon=eps initial_accumulator_value=initial_accumulator",
       "accumulator=v"},
      {"keras.rmsprop", "keras.optimizers.RMSprop",
       with(kAverage, EpsPlace::inside, Momentum::heavy_ball, LrPlace::inside, Decay::pre),
       "lr=1e-3 beta2=0.9 eps=1e-7 weight_decay=0 momentum=0 centered=false",
       "learning_rate=lr rho=beta2 epsilon=eps",
       "velocity=v average_gradient=mean momentum=buffer"},
      {"keras.adam", "keras.optimizers.Adam; AMSGrad with amsgrad=true",
       with(kAdam, EpsScale::raw, Decay::pre),
       "lr=1e-3 beta1=0.9 beta2=0.999 eps=1e-7 weight_decay=0 amsgrad=false",
       kKerasAdamAliases, kKerasAdamState},
      {"keras.adamw", "keras.optimizers.AdamW", with(kAdam, EpsScale::raw, Decay::pre),
       "lr=1e-3 beta1=0.9 beta2=0.999 eps=1e-7 weight_decay=4e-3 amsgrad=false",
       kKerasAdamAliases, kKerasAdamState},
      {"keras.lion", "keras.optimizers.Lion", kLion, "lr=1e-3 beta1=0.9 beta2=0.99 weight_decay=0",
       "learning_rate=lr beta_1=beta1 beta_2=beta2", "momentum=m"},
  };
  // clang-format on
  return table;
}

}  // namespace truestep
