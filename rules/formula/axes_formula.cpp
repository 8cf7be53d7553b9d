// The formula of a named rule, written from its axes.

#include <algorithm>
#include <charconv>
#include <cstring>

#include "truestep/rules/formula/formula.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/state.h"
#include "truestep/rules/text.h"

namespace truestep::formula {
namespace {

using Text = std::string;

/// So that it reads back as the same number, in any precision.
Text literal(const Number& number) {
  if (number.is_decimal() || !std::isfinite(number.value()) ||
      number.value() == std::floor(number.value()))
    return number.text();
  std::array<char, 32> digits{};
  char* const end =
      std::to_chars(digits.begin(), digits.end(), std::abs(number.value()), std::chars_format::hex)
          .ptr;
  return (number.value() < 0 ? "-0x" : "0x") + Text(digits.begin(), end);
}

/// The lines of a step. Of the settings that 0 switches off, only the `shown` ones appear.
class AxesWriter {
 public:
  AxesWriter(const Rule& rule, SettingSet shown, std::optional<bool> buffer_is_new)
      : rule_(rule), axes_(rule.axes), shown_(shown), buffer_is_new_(buffer_is_new) {
    if (axes_.direction == Direction::maximize) let("g", "-g");
    axes_.factored ? write_adafactor() : write_step();
  }

  Text lines;

 private:
  Text let(const Text& name, const Text& value) {
    lines += name + " = " + value + "\n";
    return name;
  }
  /// Names the value, unless it is that bare name.
  Text named(const Text& name, const Text& value, const Text& bare) {
    return value == bare ? bare : let(name, value);
  }
  [[nodiscard]] Text if_shown(Setting setting, const Text& text) const {
    return has(shown_, setting) ? text : "";
  }
  static Text average(const Text& beta, const Text& old, const Text& fresh) {
    return beta + " * " + old + " + (1 - " + beta + ") * " + fresh;
  }

  [[nodiscard]] Text scheduled(const Text& setting, Schedule schedule) const {
    if (schedule == Schedule::fixed_horizon)
      return setting + " / sqrt(" + std::to_string(rule_.horizon) + ")";
    return setting + (schedule == Schedule::inverse_sqrt ? " / sqrt(t)"
                      : schedule == Schedule::inverse    ? " / t"
                                                         : "");
  }

  // A counter that starts at 0 leaves its first step uncorrected.
  Text correction(const Text& name, const Text& beta, bool of_the_next_step = false) {
    const bool lags = axes_.correction == Correction::lagged;
    if (lags && !of_the_next_step) return let(name, "where(t == 1, 1, 1 - " + beta + "^(t - 1))");
    return let(name, "1 - " + beta + (of_the_next_step && !lags ? "^(t + 1)" : "^t"));
  }

  Text numerator() {
    if (axes_.numerator == Numerator::gradient) return "g";
    const Text beta = named("beta1_t", scheduled("beta1", rule_.beta1_schedule), "beta1");
    if (axes_.numerator == Numerator::sign) {
      const Text mixed = average(beta, "m", "g");
      let("n", axes_.sign_of_zero == SignOfZero::zero
                   ? "sign(" + mixed + ")"
                   : "where(" + mixed +
                         (axes_.sign_of_zero == SignOfZero::plus ? " >= 0" : " > 0") + ", 1, -1)");
      let("m", average("beta2", "m", "g"));
      return "n";
    }
    let("m", average(beta, "m", "g"));
    const Text over_c1 = axes_.corrects_m() ? " / " + correction("c1", "beta1") : "";
    if (axes_.numerator == Numerator::ema) return "m" + over_c1;
    const Text over_next = axes_.corrects_m() ? " / " + correction("c1_next", "beta1", true) : "";
    return let("n", beta + over_next + " * m + (1 - " + beta + ")" + over_c1 + " * g");
  }

  /// The accumulated square, in the form that eps meets.
  Text accumulated(bool is_corrected) {
    const Text square = axes_.decay == Decay::l2_squares ? "(g + weight_decay * x)" : "g";
    const Text sum = rule_.norm_scope == NormScope::global ? "global_sum" : "sum";
    Text s =
        let("v", axes_.averages_square()                 ? average("beta2", "v", square + "^2")
                 : axes_.accumulator == Accumulator::sum ? "v + " + square + "^2"
                                                         : "v + " + sum + "(" + square + "^2)");
    if (is_corrected) correction("c2", "beta2");
    bool is_hat = false;
    const auto in_form = [&](bool hat) {
      return s + (!is_corrected || hat == is_hat ? "" : hat ? " / c2" : " * c2");
    };
    if (axes_.accumulator == Accumulator::centered) {
      let("mean", average("beta2", "mean", square));
      s = let("s", is_corrected ? "v / c2 - (mean / c2)^2" : "v - mean^2");
      is_hat = true;
    }
    if (axes_.maximum != Maximum::none) {
      s = let("vmax", "max(vmax, " + in_form(axes_.maximum == Maximum::hat) + ")");
      is_hat = axes_.maximum == Maximum::hat;
    }
    return in_form(axes_.eps_scale == EpsScale::hat);
  }

  // d = (sqrt(c2) / c1) n / h_raw^gamma, and h_raw = sqrt(c2) h_hat.
  Text over_the_divisor() {
    if (axes_.accumulator == Accumulator::none) return "";
    const bool is_corrected = axes_.corrects_v();
    Text inside = if_shown(Setting::eps_root, " + eps_root");
    if (axes_.eps == EpsPlace::inside) inside = inside.empty() ? " + eps" : " + (eps + eps_root)";
    const Text h = "sqrt(" + accumulated(is_corrected) + inside + ")" +
                   (axes_.eps == EpsPlace::outside ? " + eps" : "");
    const bool has_power = axes_.power == Power::gamma;
    let("h", has_power ? "(" + h + ")^gamma" : h);
    if (!is_corrected) return " / h";
    if (axes_.eps_scale == EpsScale::raw) return " * sqrt(c2) / h";
    return has_power ? " * sqrt(c2) / sqrt(c2)^gamma / h" : " / h";
  }

  [[nodiscard]] Text dampening() const {
    if (!has(shown_, Setting::dampening)) return "";
    if (axes_.first_step == FirstStep::zero || buffer_is_new_ == false) return "(1 - dampening) * ";
    return buffer_is_new_ ? "" : "where(t == 1, 1, 1 - dampening) * ";
  }

  /// What is taken off the parameter.
  Text move(const Text& lr, const Text& direction) {
    if (axes_.momentum == Momentum::none) return lr + " * " + direction;
    const bool is_inside = axes_.lr == LrPlace::inside;
    const Text d = named("d", (is_inside ? lr + " * " : "") + direction, "g");
    const bool skips = dialect_of(rule_).skips_zero_momentum();
    const auto unless_skipped = [&](const Text& instead, const Text& value) {
      return skips ? "where(momentum == 0, " + instead + ", " + value + ")" : value;
    };
    let("buffer", unless_skipped("buffer", "momentum * buffer + " + dampening() + d));
    const bool is_nesterov = axes_.momentum == Momentum::nesterov;
    const Text step = unless_skipped(d, is_nesterov ? d + " + momentum * buffer" : "buffer");
    return (is_inside ? "" : lr + " * ") + (is_nesterov && !skips ? "(" + step + ")" : step);
  }

  void write_step() {
    const Text lr = named("lr_t",
                          scheduled("lr", rule_.schedule) +
                              if_shown(Setting::lr_decay, " / (1 + (t - 1) * lr_decay)"),
                          "lr");
    if (axes_.decay == Decay::l2) let("g", "g + weight_decay * x");
    Text direction = numerator();
    direction += over_the_divisor();
    const Text step = move(lr, direction);
    const Text shrink =
        " - " + (axes_.decay_scale == DecayScale::lr ? lr + " * " : "") + "weight_decay * x";
    let("x", "x" + (axes_.decay == Decay::pre ? shrink : "") + " - " + step);
    if (axes_.decay == Decay::post) let("x", "x" + shrink);
    if (has(shown_, Setting::post_decay)) let("x", "x - post_decay * x");
    if (rule_.set.kind == SetKind::box)
      let("x",
          "clamp(x, " + literal(rule_.set.numbers[0]) + ", " + literal(rule_.set.numbers[1]) + ")");
  }

  void write_factored_divisor() {
    const bool is_added = axes_.floor == Floor::added;
    let("beta2_t", "1 - 1 / t^beta2_power");
    if (!is_added) let("floor", "where(eps == 0, epsilon(x), eps)");
    let("q", is_added ? "g^2 + eps" : "g^2");
    Text mean_square = let("v", average("beta2_t", "v", "q"));
    if (axes_.factoring != Factoring::none) {
      let("row", average("beta2_t", "row", "row_mean(q)"));
      let("col", average("beta2_t", "col", "col_mean(q)"));
      mean_square = let(
          "V",
          Text("where(rank(x) >= 2") +
              (axes_.factoring == Factoring::largest ? " and col_size(x) >= min_factored" : "") +
              ", row * col / " + (is_added ? "col_mean(row)" : "max(col_mean(row), floor)") +
              ", v)");
    }
    let("h", is_added ? "sqrt(" + mean_square + ")" : "sqrt(max(" + mean_square + ", floor^2))");
  }

  void write_adafactor() {
    write_factored_divisor();
    const Text rate = named("lr_t",
                            axes_.step_size == StepSize::lr         ? "lr"
                            : axes_.step_size == StepSize::capped   ? "min(lr, 1 / sqrt(t))"
                            : axes_.step_size == StepSize::relative ? "min(0.01, 1 / sqrt(t))"
                                                                    : "min(1e-6 * t, 1 / sqrt(t))",
                            "lr");
    const bool decays = axes_.decay != Decay::none;
    const auto shrunk = [&](const Text& step_size) {
      const Text by = axes_.decay_scale == DecayScale::step ? step_size + " * "
                      : axes_.decay_scale == DecayScale::lr ? "lr * "
                                                            : "";
      return decays ? "x - " + by + "weight_decay * x" : "x";
    };
    Text alpha = rate;
    if (axes_.parameter_scale != ParameterScale::off) {
      const Text x =
          axes_.parameter_scale == ParameterScale::after_decay ? "(" + shrunk(rate) + ")" : "x";
      alpha = let("alpha", rate + " * max(min_scale, sqrt(mean(" + x + "^2)))");
    }
    let("clip", "where(clip_threshold == 0, 1, max(1, sqrt(mean((g / h)^2)) / clip_threshold))");
    Text step = let("d", alpha + " / clip * g / h");
    if (axes_.averages_gradient())
      step = "where(beta1 == 0, d, " + let("m", average("beta1", "m", "d")) + ")";
    const bool follows_data = decays && axes_.decay_scale == DecayScale::step && alpha != rate;
    let("x", (follows_data ? "where(weight_decay == 0, x, " + shrunk(alpha) + ")" : shrunk(alpha)) +
                 " - " + step);
  }

  const Rule& rule_;
  const Axes& axes_;
  SettingSet shown_;
  std::optional<bool> buffer_is_new_;
};

Text declared_state(const Rule& rule, SettingSet shown) {
  const Axes& axes = rule.axes;
  Text list;
  for (const Slot slot : kSlots) {
    const bool is_a_factor = slot == Slot::row || slot == Slot::col;
    if (!keeps(axes, slot) || (is_a_factor && axes.factoring == Factoring::none)) continue;
    const bool at_eps = axes.start == Start::eps && slot <= Slot::vmax && has(shown, Setting::eps);
    const bool is_given = slot == Slot::v && has(shown, Setting::initial_accumulator);
    list += " " + truestep::to_string(slot) +
            (at_eps     ? "=eps"
             : is_given ? "=initial_accumulator"
                        : "=0");
  }
  return list.empty() ? "" : "state" + list + "\n";
}

Text text_from_axes(const Rule& rule, const Settings& defaults, SettingSet shown,
                    std::optional<bool> buffer_is_new) {
  Text text = "settings";
  for (const Setting setting : kSettings) {
    if (!has(shown, setting)) continue;
    text += " " + truestep::to_string(setting) +
            (std::isnan(defaults[setting].value()) ? "" : "=" + literal(defaults[setting]));
  }
  text += "\n" + declared_state(rule, shown);
  if (has(shown, Setting::gamma)) text += "kind gamma=fraction\n";
  if (has(shown, Setting::momentum) && defaults[Setting::momentum].value() >= 1)
    text += "kind momentum=momentum\n";
  if (rule.axes.factored && rule.axes.factoring == Factoring::largest) text += "axes largest\n";
  return text + "\n" + AxesWriter(rule, shown, buffer_is_new).lines;
}

SettingSet settings_read_by(const Axes& axes) {
  SettingSet read = 0;
  for (const Setting setting : kSettings) read |= uses(axes, setting) ? bit(setting) : 0;
  return read;
}

/// The library's own spellings, of those that a formula can say.
Text aliases_of(const Rule& rule, const Formula& bare) {
  const Dialect& dialect = dialect_of(rule);
  Text list;
  for (const Assignment& alias : entries(dialect.aliases)) {
    const auto is_declared = [&](const Text& name) {
      return name.starts_with("state.")
                 ? bare.slot_named(name.substr(6)).has_value()
                 : bare.setting_named(name.substr(name.starts_with('-') ? 1 : 0)).has_value();
    };
    if (std::ranges::all_of(split(alias.value, ','), is_declared))
      list += " " + alias.key + "=" + alias.value;
  }
  for (const Assignment& alias : entries(dialect.state_names)) {
    if (bare.slot_named(alias.value) && !bare.slot_named(alias.key))
      list += " " + alias.key + "=" + alias.value;
  }
  return (list.empty() ? "" : "alias" + list + "\n") +
         (dialect.negates_buffer && bare.slot_named("buffer") ? "negated buffer\n" : "");
}

/// The declarations of a named formula, with the rule's values in them.
Text with_own_defaults(const Rule& rule) {
  const Formula& named = *rule.formula;
  std::vector<Text> lines = split(named.text, '\n');
  const auto declare = [&](const char* word, const auto& list, const auto& value_of) {
    for (const auto& one : list) lines[one.place.line - 1] = word;
    for (const auto& one : list) lines[one.place.line - 1] += " " + one.name + value_of(one.name);
  };
  declare("settings", named.syntax.settings, [&](const Text& name) {
    const Number& value = rule.settings[named.setting_named(name).value()];
    return std::isnan(value.value()) ? Text() : "=" + literal(value);
  });
  declare("options", named.syntax.options,
          [&](const Text& name) { return rule.options.at(name) ? "=true" : "=false"; });
  return join(lines, "\n");
}

/// All that the text of a named rule depends on.
Text key_of(const Rule& rule, std::optional<bool> buffer_is_new) {
  static_assert(std::has_unique_object_representations_v<Axes>);
  Text key(sizeof(Axes), '\0');
  std::memcpy(key.data(), &rule.axes, sizeof(Axes));
  for (const int choice :
       {static_cast<int>(rule.schedule), static_cast<int>(rule.beta1_schedule),
        static_cast<int>(rule.norm_scope), buffer_is_new ? 1 + static_cast<int>(*buffer_is_new) : 0,
        static_cast<int>(rule.axes.momentum != Momentum::none &&
                         dialect_of(rule).skips_zero_momentum())})
    key += static_cast<char>(choice);
  key += std::to_string(rule.horizon);
  if (rule.set.kind == SetKind::box)
    key += " " + literal(rule.set.numbers[0]) + " " + literal(rule.set.numbers[1]);
  return key;
}

}  // namespace

std::shared_ptr<const Formula> formula_of(const Rule& rule, std::optional<bool> buffer_is_new) {
  if (rule.formula) return rule.formula;
  constexpr std::size_t most_remembered = 2048;
  static std::mutex mutex;
  static std::map<Text, std::shared_ptr<const Formula>> written;
  const Text key = key_of(rule, buffer_is_new);
  const std::scoped_lock lock(mutex);
  if (const auto found = written.find(key); found != written.end()) return found->second;
  if (written.size() == most_remembered) written.clear();
  const Text text =
      text_from_axes(rule, generic_settings(), settings_read_by(rule.axes), buffer_is_new);
  return written.emplace(key, std::make_shared<const Formula>(rule.dialect, text)).first->second;
}

std::string file_text(const Rule& rule) {
  if (rule.formula) return rule.is_typed() ? rule.formula->text : with_own_defaults(rule);
  if (!rule.set.is_element_wise())
    throw Unsupported("a formula cannot project onto " + truestep::to_string(rule.set));
  require_a_horizon(rule);
  const Dialect& dialect = dialect_of(rule);
  SettingSet shown = settings_read_by(rule.axes);
  for (const Setting setting : {Setting::eps_root, Setting::lr_decay, Setting::dampening,
                                Setting::post_decay, Setting::initial_accumulator}) {
    if (rule[setting] == 0 && !dialect.takes(truestep::to_string(setting))) shown &= ~bit(setting);
  }
  Text text = text_from_axes(rule, rule.settings, shown, {});
  text.insert(text.find("\n\n") + 1, aliases_of(rule, Formula("", text)));
  if (!dialect.profile.empty())
    text.insert(text.find("\n\n") + 1, "profile " + Text(dialect.profile) + "\n");
  return "# " + Text(dialect.summary) + "\n" +
         (dialect.tested ? "" : "# " + dialect.caveat() + "\n") + text;
}

}  // namespace truestep::formula
