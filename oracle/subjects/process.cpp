#include "truestep/oracle/subjects/process.h"

#include <algorithm>

#include "truestep/io/array.h"
#include "truestep/oracle/subjects/child.h"
#include "truestep/oracle/subjects/external.h"
#include "truestep/oracle/subjects/protocol.h"
#include "truestep/oracle/trace/coded_state.h"
#include "truestep/rules/dialects.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/state.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

using nlohmann::json;
using protocol::Writer;

json settings_json(const Rule& rule, const Settings& settings) {
  json object = told_options(rule);
  for (const auto& [name, value] : told_settings(rule, settings)) object[name] = value;
  return object;
}

class ProcessSubject final : public ExternalSubject {
 public:
  ProcessSubject(std::vector<std::string> command, double timeout)
      : command_(std::move(command)), name_(printable(join(command_, " "))), timeout_(timeout) {}

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] Capabilities capabilities() const override { return can_; }

  void start_placed(const Rule& rule, const std::vector<Placement>& placements,
                    const Tensors& params) override {
    if (params.size() != 1 && !can_.tensor_lists)
      throw Unsupported(name_ + " takes one tensor at a time");
    rule_ = rule;
    placements_ = placements;
    first_params_ = params;
    shown_ = scales_ = to_load_ = {};
    is_fresh_ = true;
  }

  std::string answer(const Request& request, Tensors& params, Tensors& grads) override {
    if (!failure_.empty()) throw SubjectFailure(failure_);
    require_same_sizes(first_params_, params, "the parameters");
    require_same_sizes(first_params_, grads, "the gradients");
    const std::string line = line_for(request, params, grads);
    const bool is_long = is_padded(placements_.at(0).param);
    const double seconds = timeout_ * (is_long ? 60 : child_ ? 1 : 3);
    if (!child_) child_ = std::make_unique<Child>(command_, threads_);
    try {
      return read_reply(child_->exchange(line, seconds, (1 << 20) + 200 * line.size()), params,
                        grads);
    } catch (const SubjectFailure& failure) {
      failure_ = failure.what();
      child_.reset();
      throw;
    }
  }

  void renew(int threads) override {
    child_.reset();
    failure_.clear();
    threads_ = threads;
  }

  [[nodiscard]] Tensors state(Slot slot) const override {
    return shown_[slot].empty() ? Subject::state(slot)
                                : with_stored_sign(rule_, slot, shown_[slot]);
  }

  [[nodiscard]] Tensors scales(Slot slot) const override { return scales_[slot]; }

  void set_state(Slot slot, const Tensors& values) override {
    if (!can_.settable_state) return Subject::set_state(slot, values);
    to_load_[slot] = with_stored_sign(rule_, slot, values);
  }

 private:
  [[nodiscard]] Writer tensor_request(std::size_t j, const Turn& turn, const Tensor& param,
                                      const Tensor& grad) const {
    const Placement& placed = placements_.at(j);
    Writer tensor;
    tensor.add("step", turn.t)
        .add("dtype", to_string(placed.format))
        .add("shape", first_params_[j].shape);
    tensor.add("settings", settings_json(rule_, turn.settings)).add_numbers("param", param.values);
    turn.has_gradient ? tensor.add_numbers("grad", grad.values) : tensor.add("grad", nullptr);
    if (placed != Placement{placed.format}) {
      const auto word = [](Layout layout) {
        return protocol::kLayouts[static_cast<std::size_t>(layout)];
      };
      tensor.add("layout", {{"param", word(placed.param)},
                            {"grad", word(placed.grad)},
                            {"state", word(placed.state)}});
    }
    if (to_load_ == PerSlot<Tensors>()) return tensor;
    Writer state;
    for (const Slot slot : kSlots) {
      if (!to_load_[slot].empty())
        state.add_numbers(rule_.name_of(slot), to_load_[slot].at(j).values);
    }
    return tensor.add_object("state", state);
  }

  std::string line_for(const Request& request, const Tensors& params, const Tensors& grads) {
    Writer line;
    line.add("protocol", protocol::kVersion).add("reset", is_fresh_);
    if (is_fresh_) line.add("rule", to_short_string(rule_));
    if (std::exchange(is_fresh_, false) && rule_.formula) line.add("formula", rule_.formula->text);
    if (request.grad_scale != 1 || request.overflow)
      line.add("grad_scale", request.grad_scale).add("overflow", request.overflow);
    std::vector<Writer> tensors;
    for (std::size_t j = 0; j < params.size(); ++j)
      tensors.push_back(tensor_request(j, request.turns.at(j), params[j], grads[j]));
    to_load_ = {};
    return (params.size() == 1 ? line.merge(tensors[0]) : line.add_objects("tensors", tensors))
               .text() +
           "\n";
  }

  void read_introduction(const json& reply) {
    if (reply.contains("capabilities")) protocol::opt_in(reply["capabilities"], can_);
    if (reply.contains("name") && reply["name"].is_string())
      name_ = printable(reply["name"].get<std::string>());
  }

  void read_tensor(const json& reply, std::size_t j, Tensor& param, Tensor& grad) {
    if (!reply.is_object()) throw InputError("an entry of 'tensors' is not an object");
    for (const auto& [key, tensor] : {std::pair{"param", &param}, {"grad", &grad}}) {
      if (tensor == &grad && (!reply.contains(key) || reply[key].is_null())) continue;
      tensor->values = protocol::numbers(reply, key, tensor->values.size());
      for (double& value : tensor->values) value = round_to(placements_[j].format, value);
    }
    const Dialect& dialect = dialect_of(rule_);
    for (auto entry = reply.begin(); entry != reply.end(); ++entry) {
      const std::optional<Slot> named = dialect.slot_named(entry.key());
      if (!named || entry->is_null()) continue;
      const Slot slot = *named;
      const auto shape = state_shape(rule_, slot, first_params_[j].shape);
      if (!shape) continue;
      shown_[slot].resize(first_params_.size());
      shown_[slot][j] = {*shape,
                         entry->is_number() && shape->empty()
                             ? std::vector{entry->get<double>()}
                             : protocol::numbers(reply, entry.key(), io::count_elements(*shape))};
      can_.readable_state = true;
      const std::size_t size = param.values.size();
      for (const std::string& name : scale_names(entry.key())) {
        if (!is_quantised(rule_, slot, size) || !reply.contains(name)) continue;
        scales_[slot].resize(first_params_.size());
        scales_[slot][j].values =
            protocol::numbers(reply, name, rule_.profile.codec.value().blocks_in(size));
      }
    }
  }

  std::string read_reply(const std::string& line, Tensors& params, Tensors& grads) {
    std::optional<std::string> refusal;
    std::string damage;
    try {
      const json reply = protocol::parse(line);
      read_introduction(reply);
      const auto text = [&](const char* key) {
        return reply[key].is_string() ? reply[key].get<std::string>() : std::string(key);
      };
      if (reply.contains("unsupported")) refusal = text("unsupported");
      if (reply.contains("damage")) damage = printable(text("damage"));
      shown_ = scales_ = {};
      const bool is_list = params.size() != 1;
      if (!refusal && is_list &&
          !(reply.contains("tensors") && reply["tensors"].is_array() &&
            reply["tensors"].size() == params.size())) {
        throw InputError("it has no list 'tensors' with an entry for each tensor");
      }
      for (std::size_t j = 0; !refusal && j < params.size(); ++j)
        read_tensor(is_list ? reply["tensors"][j] : reply, j, params[j], grads[j]);
    } catch (const InputError& error) {
      throw SubjectFailure(std::string("its answer is nonsense, since ") + error.what() + ": " +
                           quote(line) +
                           (line.starts_with('{') ? "" : ". Logs belong on standard error"));
    }
    if (refusal)
      throw Unsupported(refusal->starts_with("the subject says")
                            ? printable(*refusal)
                            : "the subject says " + quote(*refusal));
    return damage;
  }

  std::vector<std::string> command_;
  std::string name_;
  double timeout_;
  int threads_ = 0;
  Capabilities can_{.formats = {kFormats.begin(), kFormats.end()},
                    .any_shape = true,
                    .abilities = {Ability::processes}};
  std::unique_ptr<Child> child_;
  std::string failure_;
  Rule rule_;
  std::vector<Placement> placements_;
  Tensors first_params_;
  PerSlot<Tensors> shown_, scales_, to_load_;
  bool is_fresh_ = true;
};

}  // namespace

std::unique_ptr<Subject> process_subject(std::vector<std::string> command, double timeout) {
  return std::make_unique<ProcessSubject>(std::move(command), timeout);
}

}  // namespace truestep::oracle
