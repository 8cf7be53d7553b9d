// What each source computes, and its defaults. The library rows are confirmed against PyTorch 2.10,
// Optax 0.2.8, Keras 3.15 and scikit-learn by tests/frameworks.

#include "truestep/rules/dialect_rows.h"

namespace truestep {
namespace {

using namespace dialect_rows;

constexpr std::string_view kTorchAdamState = "exp_avg=m exp_avg_sq=v max_exp_avg_sq=vmax";
constexpr std::string_view kOptaxAdamAliases =
    "learning_rate=lr b1=beta1 b2=beta2 mu_dtype=state.m";
constexpr std::string_view kKerasAdamAliases =
    "learning_rate=lr beta_1=beta1 beta_2=beta2 epsilon=eps";
constexpr std::string_view kKerasAdamState = "momentum=m velocity=v velocity_hat=vmax";

std::vector<Dialect> common() {
  // clang-format off
  return {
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
      {"torch.adafactor", "torch.optim.Adafactor; eps=0 stands for its default, the dtype's epsilon",
       with(kAdafactor, Floor::clamped, StepSize::capped),
       "lr=1e-2 eps=0 weight_decay=0 beta2_power=0.8 min_scale=1e-3 clip_threshold=1 maximize=false",
       "eps=eps,min_scale beta2_decay=-beta2_power d=clip_threshold",
       "row_var=row col_var=col variance=v"},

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
      {"optax.nadam", "optax.nadam", kAdam,
       "lr= beta1=0.9 beta2=0.999 eps=1e-8 eps_root=0 nesterov=true",
       kOptaxAdamAliases, "mu=m nu=v"},
      {"optax.nadamw", "optax.nadamw", with(kAdam, Decay::pre),
       "lr= beta1=0.9 beta2=0.999 eps=1e-8 eps_root=0 weight_decay=1e-4 nesterov=true",
       kOptaxAdamAliases, "mu=m nu=v"},
      {"optax.amsgrad", "optax.amsgrad", with(kAdam, Maximum::hat),
       "lr= beta1=0.9 beta2=0.999 eps=1e-8 eps_root=0 bias_correction_mu=true "
       "bias_correction_nu=true",
       kOptaxAdamAliases, "mu=m nu=v nu_max=vmax"},
      {"optax.lion", "optax.lion", kLion, "lr= beta1=0.9 beta2=0.99 weight_decay=1e-3",
       kOptaxAdamAliases, "mu=m"},
      {"optax.adafactor", "optax.adafactor",
       with(kAdafactor, Numerator::ema, Factoring::largest, DecayScale::one),
       "lr=1 beta1=0 eps=1e-30 weight_decay=0 beta2_power=0.8 min_scale=1e-3 clip_threshold=1 "
       "min_factored=128 scale_parameter=true factored=true",
       "learning_rate=lr momentum=beta1 weight_decay_rate=weight_decay decay_rate=beta2_power "
       "clipping_threshold=clip_threshold min_dim_size_to_factor=min_factored "
       "multiply_by_parameter_scale=scale_parameter dtype_momentum=state.m",
       "v_row=row v_col=col ema=m"},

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
      {"keras.adafactor", "keras.optimizers.Adafactor",
       with(kAdafactor, StepSize::capped, ParameterScale::after_decay),
       "lr=1e-3 eps=1e-30 weight_decay=0 beta2_power=0.8 min_scale=1e-3 clip_threshold=1",
       "learning_rate=lr epsilon_1=eps epsilon_2=min_scale beta_2_decay=-beta2_power",
       "velocity=v"},

      {"sklearn.sgd", "The SGDOptimizer of scikit-learn's MLPs", with(kHeavyBall, LrPlace::inside),
       "lr=0.1 momentum=0.9 nesterov=true", "learning_rate_init=lr", "velocities=buffer", true},
      {"sklearn.adam", "The AdamOptimizer of scikit-learn's MLPs", with(kAdam, EpsScale::raw),
       "lr=1e-3 beta1=0.9 beta2=0.999 eps=1e-8",
       "learning_rate_init=lr beta_1=beta1 beta_2=beta2 epsilon=eps", "ms=m vs=v"},
  };
  // clang-format on
}

}  // namespace

const std::vector<Dialect>& axes_dialects() {
  static const std::vector<Dialect> table = [] {
    std::vector<Dialect> rows = common();
    for (const Dialect& row : of_other_libraries()) rows.push_back(row);
    for (const Dialect& row : untested()) rows.emplace_back(row).tested = false;
    return rows;
  }();
  return table;
}

const std::vector<Dialect>& quantised_dialects() {
  static const std::vector<Dialect> table = with_quantised_state();
  return table;
}

}  // namespace truestep
