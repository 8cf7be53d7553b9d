#include "honest_adafactor.h"

#include <algorithm>

namespace truestep::testing {

HonestAdafactor::HonestAdafactor(const Rule& rule, Format storage, std::int64_t t,
                                 std::uint64_t seed, Shape shape)
    : HonestProgram(rule, storage, t, seed), shape_(std::move(shape)) {}

/// An element's place in the array that lacks these axes, which may be the same one.
std::size_t HonestAdafactor::place_without(std::size_t element, std::size_t axis,
                                           std::size_t other_axis) const {
  std::size_t place = 0, stride = 1;
  for (std::size_t k = shape_.size(); k-- > 0; element /= shape_[k]) {
    if (k == axis || k == other_axis) continue;
    place += element % shape_[k] * stride;
    stride *= shape_[k];
  }
  return place;
}

std::optional<std::array<std::size_t, 2>> HonestAdafactor::row_and_col_axes() const {
  if (shape_.size() < 2 || axes_.factoring == Factoring::none) return std::nullopt;
  if (axes_.factoring == Factoring::last_two) return {{shape_.size() - 1, shape_.size() - 2}};
  std::vector<std::pair<std::size_t, std::size_t>> by_length;
  for (const std::size_t length : shape_) by_length.emplace_back(length, by_length.size());
  std::ranges::sort(by_length, std::greater());
  if (static_cast<double>(by_length[1].first) < rule_[Setting::min_factored]) return std::nullopt;
  return {{by_length[0].second, by_length[1].second}};
}

double HonestAdafactor::mean(const Values& terms) {
  Values lanes(m_.dice.coin() ? 1 : 1 + m_.dice.below(16));
  for (std::size_t i = 0; i < terms.size(); ++i)
    lanes[i % lanes.size()] = m_.round(lanes[i % lanes.size()] + terms[i]);
  double total = 0;
  for (const double lane : lanes) total = m_.round(total + lane);
  if (m_.dice.one_in(3)) total = m_.value({m_.root(total), m_.root(total)});  // from a norm
  return m_.value(
      m_.product(Factors().times(total).over(scalar(static_cast<double>(terms.size())))));
}

double HonestAdafactor::mean_square(const Values& values) {
  Values squares;
  for (const double value : values) squares.push_back(m_.value({value, value}));
  return mean(squares);
}

double HonestAdafactor::averaged(State& state, Slot slot, std::size_t i, Weights w, Term fresh) {
  state[slot].resize(std::max(state[slot].size(), i + 1));
  PerSlot<double> kept;
  const double value = keep(kept, slot, average(w, m_.round(state[slot][i]), fresh));
  state[slot][i] = kept[slot];
  return value;
}

HonestProgram::Weights HonestAdafactor::square_weights() {
  const auto t = static_cast<double>(t_);
  const double power = get(Setting::beta2_power);
  const std::size_t form = m_.dice.below(4);
  const double fresh = form == 0   ? std::pow(t, -rule_[Setting::beta2_power])
                       : form == 1 ? scalar(std::pow(scalar(t), -power))
                       : form == 2 ? scalar(1 / scalar(std::pow(scalar(t), power)))
                                   : scalar(std::exp(-scalar(power * scalar(std::log(scalar(t))))));
  const double beta = scalar(1 - fresh);
  return {beta, scalar(m_.dice.coin() ? fresh : 1 - beta)};
}

double HonestAdafactor::eps() {
  const bool is_the_formats = axes_.floor == Floor::clamped && rule_[Setting::eps] == 0;
  return is_the_formats ? scalar(2 * info(storage_).unit_roundoff) : get(Setting::eps);
}

HonestAdafactor::Values HonestAdafactor::averaged_means(State& state, Slot slot, const Values& g,
                                                        std::size_t axis) {
  std::vector<Values> lines(g.size() / shape_[axis]);
  for (std::size_t i = 0; i < g.size(); ++i) {
    lines[place_without(i, axis, axis)].push_back(
        m_.sum({{g[i], g[i]}, {axes_.floor == Floor::added ? eps() : 0}}));
  }
  const Weights w = square_weights();
  Values averages;
  for (const Values& line : lines)
    averages.push_back(averaged(state, slot, averages.size(), w, {mean(line)}));
  return averages;
}

Factors HonestAdafactor::over_root(const Factors& squared_divisor) {
  const double v = m_.value(m_.product(squared_divisor));
  return Factors().over(
      m_.root(axes_.floor == Floor::added ? v : std::max(v, m_.value({eps(), eps()}))));
}

/// Each gradient over the root of its estimated square.
std::vector<Factors> HonestAdafactor::directions(const Values& g, State& state) {
  std::vector<Factors> result;
  const auto factored = row_and_col_axes();
  if (!factored) {
    const Weights w = square_weights();
    for (std::size_t i = 0; i < g.size(); ++i) {
      const Term square =
          axes_.floor == Floor::added ? Term{m_.sum({{g[i], g[i]}, {eps()}})} : Term{g[i], g[i]};
      result.push_back(
          over_root(Factors().times(averaged(state, Slot::v, i, w, square))).times(g[i]));
    }
    return result;
  }
  const auto [across, down] = *factored;
  const Values row = averaged_means(state, Slot::row, g, across);
  const Values col = averaged_means(state, Slot::col, g, down);
  std::vector<Values> rows_of_matrix(row.size() / shape_[down]);
  std::vector<bool> taken(row.size());
  for (std::size_t i = 0; i < g.size(); ++i) {
    const std::size_t r = place_without(i, across, across);
    if (!taken[r]) rows_of_matrix[place_without(i, across, down)].push_back(row[r]);
    taken[r] = true;
  }
  Values levels;
  for (const Values& rows : rows_of_matrix)
    levels.push_back(axes_.floor == Floor::added ? mean(rows) : std::max(mean(rows), eps()));
  const bool separate_roots = axes_.floor == Floor::added && m_.dice.coin();
  for (std::size_t i = 0; i < g.size(); ++i) {
    const Factors by_row = Factors()
                               .times(row[place_without(i, across, across)])
                               .over(levels[place_without(i, across, down)]);
    const Factors by_col = Factors().times(col[place_without(i, down, down)]);
    result.push_back((separate_roots ? over_root(by_row).times(over_root(by_col))
                                     : over_root(by_row.times(by_col)))
                         .times(g[i]));
  }
  return result;
}

Factors HonestAdafactor::decay_rate(const Factors& step_size) {
  const Factors by = axes_.decay_scale == DecayScale::step ? step_size
                     : axes_.decay_scale == DecayScale::lr ? Factors().times(get(Setting::lr))
                                                           : Factors();
  return by.times(get(Setting::weight_decay));
}

Factors HonestAdafactor::step_size(const Values& x) {
  const auto t = static_cast<double>(t_);
  double rate = axes_.step_size == StepSize::warm_up ? scalar(1e-6 * t) : get(Setting::lr);
  if (axes_.step_size == StepSize::relative) rate = scalar(0.01);
  if (axes_.step_size != StepSize::lr) rate = std::min(rate, scalar(1 / scalar(std::sqrt(t))));
  const Factors relative = Factors().times(rate);
  if (axes_.parameter_scale == ParameterScale::off) return relative;
  Values sized = x;
  if (axes_.parameter_scale == ParameterScale::after_decay && axes_.decay != Decay::none) {
    for (double& value : sized) value = shrunk({value, value}, decay_rate(relative), {}, {});
  }
  return relative.times(std::max(m_.root(mean_square(sized)), get(Setting::min_scale)));
}

void HonestAdafactor::step(std::vector<Weight>& weights, const std::vector<double>& grads,
                           State& state) {
  Values g, x;
  std::vector<Origin> origins;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    g.push_back(m_.round(axes_.direction == Direction::maximize ? -grads[i] : grads[i]));
    x.push_back(origins.emplace_back(origin_of(weights[i])).read);
  }
  std::vector<Factors> d = directions(g, state);
  const Factors size = step_size(x);
  Factors clipped = size;
  if (rule_[Setting::clip_threshold] != 0) {
    Values formed;
    for (const Factors& direction : d) formed.push_back(m_.value(m_.product(direction)));
    const Factors excess =
        Factors().times(m_.root(mean_square(formed))).over(get(Setting::clip_threshold));
    clipped = size.over(std::max(m_.value(m_.product(excess)), 1.0));
  }
  const Weights w = HonestProgram::weights(Setting::beta1);
  for (std::size_t i = 0; i < weights.size(); ++i) {
    Term move = m_.product(d[i].times(clipped));
    if (axes_.averages_gradient()) move = {averaged(state, Slot::m, i, w, move)};
    store(weights[i], origins[i],
          axes_.decay == Decay::none ? m_.sum({{origins[i].base}, -move})
                                     : shrunk(origins[i], decay_rate(size), move, {}));
  }
}

}  // namespace truestep::testing
