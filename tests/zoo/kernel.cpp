#include "zoo/kernel.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "support/dice.h"
#include "support/memory.h"
#include "truestep/oracle/subjects/callback.h"
#include "truestep/rules/rule_string.h"

namespace truestep::testing {
namespace {

class Kernel {
 public:
  explicit Kernel(std::string_view fault) : fault_(fault) {}

  const char* operator()(const truestep_request& request) {
    const std::span tensors(request.tensors, request.count);
    if (request.reset != 0) reset(request);
    if (request.loaded != 0) load(*tensors[0]);
    const bool has_work =
        std::ranges::any_of(tensors, [](auto* x) { return x->grad.data != nullptr; });
    if (is("a no-op is cached") && !has_work) is_idle_ = true;
    if (request.overflow != 0 && is("a skipped step is counted")) ++counts_[0];
    if (is_idle_ || (request.overflow != 0 && !is("the overflow flag is dropped"))) return nullptr;
    if (is("a trailing empty tensor cancels the launch") && tensors.back()->size == 0)
      return nullptr;
    ++calls_;
    scale_ = (is("gradients are unscaled twice") ? request.grad_scale * request.grad_scale
                                                 : request.grad_scale);
    for (std::size_t j = 0; j < tensors.size(); ++j) {
      if (tensors[j]->grad.data == nullptr) continue;
      if (is("a gradient of zeros is skipped") && is_all_zero(*tensors[j])) continue;
      if (is("a list ends at its 110th tensor") && j >= 110) break;
      if (is("an empty tensor ends the list") && tensors[j]->size == 0) break;
      prepare(*tensors[is("the first group's settings serve all") ? 0 : j]->settings, j);
      const bool tunes =
          is("autotuning steps on live data") && tuned_.insert(tensors[j]->size).second;
      for (int run = 0; run < (tunes ? 3 : 1); ++run) step(*tensors[j], j);
    }
    return nullptr;
  }

 private:
  [[nodiscard]] bool is(std::string_view fault) const { return fault_ == fault; }
  [[nodiscard]] bool is_a(std::string_view name) const { return rule_.dialect.ends_with(name); }

  static bool is_all_zero(const truestep_tensor& x) {
    const Memory grad(x, x.grad);
    std::int64_t zeros = 0;
    while (zeros < x.size && grad[zeros] == 0) ++zeros;
    return zeros == x.size;
  }

  void reset(const truestep_request& request) {
    rule_ = parse_rule(request.rule);
    built_with_ = *request.tensors[0]->settings;
    counts_.assign(request.count, 0);
    hidden_.assign(request.count, {});
    calls_ = turns_ = 0;
    is_idle_ = was_loaded_ = false;
  }

  void load(const truestep_tensor& x) {
    was_loaded_ = true;
    if (!is("the counter is not loaded")) counts_[0] = x.step - 1;
    for (const truestep_array& array : {x.m, x.v}) {
      const Memory state(x, array);
      for (std::int64_t i = 0; i < x.size; ++i) {
        if (is("state is cast down on load")) state.set(i, narrowed(Format::bfloat16, state[i]));
      }
    }
  }

  [[nodiscard]] double count(std::int64_t own) const {
    if (is("one counter advances per tensor")) return static_cast<double>(turns_);
    if (is("one counter serves the group")) return static_cast<double>(calls_);
    const auto t = static_cast<double>(own);
    if (is("the counter is a float16")) return std::min(t, 2048.0);
    if (is("the counter is a bfloat16")) return std::min(t, 256.0);
    if (is("the counter is an int8")) return std::min(t, 127.0);
    return is("the counter starts at 0")      ? t - 1
           : is("the counter starts at 2")    ? t + 1
           : is("the counter never advances") ? 1
                                              : t;
  }

  void prepare(const truestep_settings& given, std::size_t j) {
    ++turns_;
    t_ = count(++counts_[j]);
    s_ = is("settings are read once") ? built_with_ : given;
    if (is("beta2 is a bfloat16")) s_.beta2 = round_to(Format::bfloat16, s_.beta2);
    if (is("eps is a float16")) s_.eps = round_to(Format::float16, s_.eps);
    if (is("lr has a floor")) s_.lr = std::max(s_.lr, 1e-6);
    if (is("lr is 1% high")) s_.lr *= 1.01;
    if (is("beta1 is hard-coded")) s_.beta1 = 0.9;
    if (is("the betas are swapped")) std::swap(s_.beta1, s_.beta2);
    if (is("decay is applied twice")) s_.weight_decay *= 2;
    if (is("amsgrad is unused")) s_.amsgrad = 0;
    if (is("maximize is unused")) s_.maximize = 0;
    if (is("nesterov is unused")) s_.nesterov = 0;
    if (is("dampening is unused")) s_.dampening = 0;
    if (is("decay needs momentum") && s_.momentum == 0) s_.weight_decay = 0;
    const truestep_settings& powers =
        is("cached powers are stale") && was_loaded_ ? built_with_ : s_;
    c1_ = is("no bias correction") ? 1 : (1 - std::pow(powers.beta1, t_));
    c2_ = is("no bias correction") ? 1 : (1 - std::pow(powers.beta2, t_));
  }

  static double average(double beta, double old, double fresh) {
    return beta * old + (1 - beta) * fresh;
  }

  [[nodiscard]] double adam(const truestep_tensor& x, std::int64_t i, double g) const {
    const Memory m(x, x.m), v(x, x.v), vmax(x, x.vmax);
    const double mean = average(s_.beta1, m[i], g);
    double square = average(s_.beta2, v[i], g * g);
    if (is("v is a bfloat16")) square = narrowed(Format::bfloat16, square);
    if (!is("m is never written back")) m.set(i, mean);
    const double old_square = v[i];
    v.set(i, square);
    if (is("the divisor is one step old") && t_ > 1) square = old_square;
    if (s_.amsgrad != 0) {
      const double unit = is("the maximum is over corrected v") ? c2_ : 1;
      const double most = std::max<double>(vmax[i], square / unit);
      if (!is("the maximum is never written back")) vmax.set(i, most);
      square = most * unit;
    }
    const auto eps = s_.eps;
    double root = std::sqrt(square / c2_);
    if (is("the root has 12 bits"))
      root = std::bit_cast<float>(std::bit_cast<std::uint32_t>(static_cast<float>(root)) & ~0xfffU);
    const double h = is("eps is under the root") ? std::sqrt(square / c2_ + eps)
                     : is("eps is before the correction")
                         ? (std::sqrt(square) + eps) / std::sqrt(c2_)
                         : root + eps;
    return is("the direction is clamped") ? std::clamp(mean / c1_ / h, -3.0, 3.0) : mean / c1_ / h;
  }

  [[nodiscard]] double sgd(const truestep_tensor& x, std::int64_t i, double g) const {
    if (s_.momentum == 0) return g;
    const Memory buffer(x, x.buffer);
    const auto momentum = s_.momentum;
    const bool seeds = t_ == 1 && !is("the first step is dampened");
    const double b = momentum * buffer[i] + (seeds ? 1 : (1 - s_.dampening)) * g;
    buffer.set(i, b);
    return s_.nesterov != 0 ? g + momentum * b : b;
  }

  [[nodiscard]] double lion(const truestep_tensor& x, std::int64_t i, double g) const {
    const Memory m(x, x.m);
    const double mix = average(s_.beta1, m[i], g);
    m.set(i, average(s_.beta2, m[i], g));
    return mix > 0 ? 1 : mix < 0 || is("the sign of zero is -1") ? -1 : 0;
  }

  [[nodiscard]] std::pair<std::int64_t, std::int64_t> range_of(const truestep_tensor& x) const {
    const std::int64_t n = is("the size is 16 bits") ? x.size % 65536 : x.size;
    if (is("the vector body is skipped")) return {n - n % 16, n};
    if (is("the tail is skipped")) return {0, n - n % 8};
    if (is("the last element is skipped")) return {0, n - 1};
    if (is("the grid has 4096 threads")) return {0, std::min<std::int64_t>(n, 4096)};
    return {0, is("only the first dimension is updated") ? x.shape[0] : n};
  }

  double stored(const truestep_tensor& x, std::size_t j, std::int64_t i, double value) {
    const Format format = Memory(x, x.param).format();
    if (rule_.profile.master) hidden_[j][i] = value;
    if (is("the store truncates")) return directed(format, value, 0);
    if (rule_.profile.rounding != Rounding::stochastic || is("stochastic rounding is to nearest"))
      return narrowed(format, value);
    Dice dice(Dice(static_cast<std::uint64_t>(calls_) << 40 |
                   (is("tensors share their noise") ? 0 : j << 28) | i)
                  .bits());
    return directed(format, value, dice.uniform() * (is("the noise is half as wide") ? 0.5 : 1));
  }

  void step(const truestep_tensor& x, std::size_t j) {
    const Memory param(x, x.param, is("the parameter's strides are ignored"),
                       is("a misaligned pointer is rounded down"));
    const Memory grad(x, x.grad, is("the gradient's strides are ignored"));
    if (rule_.profile.master && (hidden_[j].empty() || is("the master copy is refreshed"))) {
      hidden_[j].resize(x.size);
      for (std::int64_t i = 0; i < x.size; ++i) hidden_[j][i] = param[i];
    }
    const auto lr = s_.lr;
    const auto decay = s_.weight_decay;
    const bool is_coupled = is_a("sgd") || is_a("adam") || is("decay goes through the gradient");
    for (auto [i, end] = range_of(x); i < end; ++i) {
      const double old = rule_.profile.master ? hidden_[j][i] : param[i];
      double g = (s_.maximize != 0 ? -grad[i] : grad[i]) / scale_;
      if (is("gradients pass through bfloat16")) g = narrowed(Format::bfloat16, g);
      if (is("a zero gradient is skipped") && g == 0) continue;
      if (is_coupled) g += decay * old;
      if (is("the gradient is overwritten")) grad.set(i, g * g);
      double move = lr * (is_a("sgd")    ? sgd(x, i, g)
                          : is_a("lion") ? lion(x, i, g)
                                         : adam(x, i, g));
      if (is("lr = 0 divides by zero")) move = move / lr * lr;
      if (is("the square overflows early") && std::isinf(narrowed(grad.format(), g * g * g * g)))
        move = 0;
      const double rate = is_coupled || (is("4-D weights get no decay") && x.rank == 4) ? 0
                          : is("decay is not scaled by lr")                             ? decay
                                                            : lr * decay;
      double kept = old - rate * (is("decay comes after the step") ? old - move : old);
      if (is("decay is rounded by itself")) kept = narrowed(param.format(), kept);
      const double next =
          is("weights are clamped") ? std::clamp(kept - move, -10.0, 10.0) : kept - move;
      param.set(i, stored(x, j, i, next));
    }
    if (is("a whole vector is written") && x.rank == 1 && x.size % 8 != 0) param.set(x.size, 0);
  }

  std::string fault_;
  Rule rule_;
  truestep_settings s_{}, built_with_{};
  std::vector<std::int64_t> counts_;
  std::vector<std::vector<double>> hidden_;
  std::set<std::int64_t> tuned_;
  std::int64_t calls_ = 0, turns_ = 0;
  double t_ = 1;
  double c1_ = 1, c2_ = 1, scale_ = 1;
  bool is_idle_ = false, was_loaded_ = false;
};

}  // namespace

std::unique_ptr<Subject> make_zoo_subject(std::string_view fault) {
  constexpr unsigned features = TRUESTEP_GROUPS | TRUESTEP_MIXED_DTYPES |
                                TRUESTEP_MISSING_GRADIENTS | TRUESTEP_LOSS_SCALING |
                                TRUESTEP_STRIDES | TRUESTEP_MISALIGNED | TRUESTEP_OPTIONS |
                                TRUESTEP_TENSOR_LISTS | TRUESTEP_LOADS_STATE;
  if (fault.starts_with("Adafactor")) return make_adafactor_subject(fault);
  return oracle::callback_subject("the zoo's kernel",
                                  TRUESTEP_FLOAT32 | TRUESTEP_BFLOAT16 | TRUESTEP_FLOAT16, features,
                                  Kernel(fault));
}

}  // namespace truestep::testing
