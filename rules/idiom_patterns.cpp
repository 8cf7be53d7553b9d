#include "truestep/rules/idiom_patterns.h"

namespace truestep {

const std::vector<IdiomPattern>& idiom_patterns() {
  using enum Idiom;
  constexpr std::string_view linear = "lr_curve=linear", stairs = "staircase=true";
  // clang-format off
  static const std::string
      keras = "keras.optimizers.schedules.",
      rise = keras + "PolynomialDecay(initial_learning_rate=#start_lr, decay_steps=#warmup_steps, end_learning_rate=#lr)",
      fall = keras + "PolynomialDecay(initial_learning_rate=#lr, decay_steps=#total_steps, end_learning_rate=#end_lr",
      cosine = keras + "CosineDecay(initial_learning_rate=#lr, decay_steps=#total_steps",
      warm_cosine = keras + "CosineDecay(initial_learning_rate=#start_lr, decay_steps=#fall_steps",
      warm = ", warmup_target=#lr, warmup_steps=#warmup_steps)",
      own = "type(\"Schedule\", (" + keras + R"(LearningRateSchedule,), {"get_config": lambda self: {}, "__call__": lambda self, step: )",
      warms = "keras.ops.where(step < #warmup_steps, " + rise + "(step), ",
      exponential = keras + "ExponentialDecay(initial_learning_rate=#lr, decay_steps=#lr_period, decay_rate=#lr_factor",
      pieces = keras + "PiecewiseConstantDecay(boundaries=#boundaries, values=#rates)",
      warm_exponential = warms + exponential + ")(step - #warmup_steps))",
      warm_stairs = warms + exponential + ", staircase=True)(step - #warmup_steps))",
      warm_pieces = warms + pieces + "(step))",
      triangle = warms + keras +
                 "PolynomialDecay(initial_learning_rate=#lr, decay_steps=#fall_steps, end_learning_rate=#end_lr)(step - #warmup_steps))",
      inverse_sqrt = "#lr / keras.ops.sqrt(step + 1)",
      fixed_horizon = "#lr / keras.ops.sqrt(#horizon)",
      optax_rise = "optax.linear_schedule(init_value=#start_lr, end_value=#lr, transition_steps=#warmup_steps)",
      optax_pieces = "optax.piecewise_constant_schedule(init_value=#lr, boundaries_and_scales=#scales)",
      optax_exponential = "optax.exponential_decay(init_value=#lr, transition_steps=#lr_period, decay_rate=#lr_factor",
      optax_warm_exponential = "optax.warmup_exponential_decay_schedule(init_value=#start_lr, peak_value=#lr, "
                               "warmup_steps=#warmup_steps, transition_steps=#lr_period, decay_rate=#lr_factor",
      optax_cosine = "optax.warmup_cosine_decay_schedule(init_value=#start_lr, peak_value=#lr, warmup_steps=#warmup_steps, decay_steps=#total_steps";
  static const std::vector<IdiomPattern> all{
      {"optax", schedule, "optax.constant_schedule(value=#lr)"},
      {"optax", schedule, "optax.warmup_constant_schedule(init_value=#start_lr, peak_value=#lr, warmup_steps=#warmup_steps)"},
      {"optax", schedule, "optax.cosine_decay_schedule(init_value=#lr, decay_steps=#total_steps)"},
      {"optax", schedule, "optax.cosine_decay_schedule(init_value=#lr, decay_steps=#total_steps, alpha=#end_lr / #lr)"},
      {"optax", schedule, "optax.cosine_decay_schedule(init_value=#lr, decay_steps=#total_steps, alpha=#end_share)"},
      {"optax", schedule, optax_cosine + ")"},
      {"optax", schedule, optax_cosine + ", end_value=#end_lr)"},
      {"optax", schedule, "optax.linear_schedule(init_value=#lr, end_value=#end_lr, transition_steps=#total_steps)", linear},
      {"optax", schedule, "optax.join_schedules(schedules=[" + optax_rise + ", "
                          "optax.linear_schedule(init_value=#lr, end_value=#end_lr, transition_steps=#fall_steps)"
                          "], boundaries=[#warmup_steps])", linear},
      {"optax", schedule, optax_pieces},
      {"optax", schedule, "optax.join_schedules(schedules=[" + optax_rise + ", " + optax_pieces + "], boundaries=[#warmup_steps])"},
      {"optax", schedule, optax_exponential + ")"},
      {"optax", schedule, optax_exponential + ", staircase=False)"},
      {"optax", schedule, optax_exponential + ", staircase=True)", stairs},
      {"optax", schedule, optax_warm_exponential + ")"},
      {"optax", schedule, optax_warm_exponential + ", staircase=True)", stairs},
      {"optax", schedule, "lambda $count: #lr / ($count + 1)", "schedule=inverse"},
      {"optax", schedule, "lambda $count: #lr / ($count + 1) ** 0.5", "schedule=inverse-sqrt"},
      {"optax", schedule, "lambda $count: #lr / #horizon ** 0.5", "schedule=fixed-horizon"},
      {"optax", clipping, "optax.clip(max_delta=#clip_value)"},
      {"optax", clipping, "optax.stateless_with_tree_map(lambda $g, $_: optax.projections.projection_l2_ball($g, #clip_norm))"},
      {"optax", clipping, "optax.clip_by_global_norm(max_norm=#clip_global_norm)"},
      {"optax", mask, "lambda $params: jax.tree.map(lambda $p: $p.ndim >= #decay_min_rank, $params)"},
      {"optax", mask, "lambda $params: jax.tree.map(lambda $p: $p.ndim > #rank_below, $params)"},
      {"optax", mask, "lambda $params: jax.tree_util.tree_map(lambda $p: $p.ndim >= #decay_min_rank, $params)"},
      {"optax", mask, "lambda $params: jax.tree_util.tree_map(lambda $p: $p.ndim > #rank_below, $params)"},

      {"keras", schedule, fall + ")", linear},
      {"keras", schedule, fall + ", power=1.0)", linear},
      {"keras", schedule, rise},
      {"keras", schedule, keras + "PolynomialDecay(initial_learning_rate=#lr, decay_steps=#total_steps)", "lr_curve=linear end_lr=0.0001"},
      {"keras", schedule, cosine + ")"},
      {"keras", schedule, cosine + ", alpha=#end_lr / #lr)"},
      {"keras", schedule, cosine + ", alpha=#end_share)"},
      {"keras", schedule, warm_cosine + warm},
      {"keras", schedule, warm_cosine + ", alpha=#end_lr / #lr" + warm},
      {"keras", schedule, warm_cosine + ", alpha=#end_share" + warm},
      {"keras", schedule, keras + "InverseTimeDecay(initial_learning_rate=#lr, decay_steps=1, decay_rate=1.0)", "schedule=inverse"},
      {"keras", schedule, pieces},
      {"keras", schedule, exponential + ")"},
      {"keras", schedule, exponential + ", staircase=False)"},
      {"keras", schedule, exponential + ", staircase=True)", stairs},
      {"keras", schedule, own + warm_pieces + "})()"},
      {"keras", schedule, own + warm_exponential + "})()"},
      {"keras", schedule, own + warm_stairs + "})()", stairs},
      {"keras", schedule, own + triangle + "})()", linear},
      {"keras", schedule, own + inverse_sqrt + "})()", "schedule=inverse-sqrt"},
      {"keras", schedule, own + fixed_horizon + "})()", "schedule=fixed-horizon"},
      {"keras", rate, warm_pieces},
      {"keras", rate, warm_exponential},
      {"keras", rate, warm_stairs, stairs},
      {"keras", rate, triangle, linear},
      {"keras", rate, inverse_sqrt, "schedule=inverse-sqrt"},
      {"keras", rate, fixed_horizon, "schedule=fixed-horizon"},

      // It reads `params` once, since model.parameters() cannot be read again.
      {"torch", mask, "(lambda $ps: [{\"params\": [$p for $p in $ps if $p.ndim >= #decay_min_rank]}, "
                      "{\"params\": [$p for $p in $ps if $p.ndim < #decay_min_rank], \"weight_decay\": 0.0}])(list($params))"},
  };
  // clang-format on
  return all;
}

}  // namespace truestep
