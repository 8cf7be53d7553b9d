#include <istream>
#include <ostream>

#include "truestep/io/array.h"
#include "truestep/oracle/subjects/external.h"
#include "truestep/oracle/subjects/process.h"
#include "truestep/oracle/subjects/protocol.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/rule_values.h"

namespace truestep::oracle {
namespace {

using nlohmann::json;
using protocol::Writer;

Placement placement_in(const json& tensor) {
  const auto layout = [&](const char* role) {
    if (!tensor.contains("layout")) return Layout::contiguous;
    return static_cast<Layout>(
        rule_values::choice(tensor["layout"].at(role).get<std::string>(), protocol::kLayouts));
  };
  return {parse_format(tensor.at("dtype").get<std::string>()), layout("param"), layout("grad"),
          layout("state")};
}

/// The subject's side of a conversation.
class Server {
 public:
  explicit Server(Subject& subject) : subject_(subject) {}

  std::string reply_to(const json& message) {
    if (message.at("protocol") != protocol::kVersion)
      throw InputError("the request is in another protocol");
    Writer reply;
    const bool reset = message.at("reset").get<bool>();
    if (reset)
      reply.add("name", subject_.name())
          .add("capabilities", protocol::words_for(subject_.capabilities()));
    try {
      step(message, reset, reply);
    } catch (const Unsupported& refusal) {
      reply.add("unsupported", refusal.what());
    }
    return reply.text();
  }

 private:
  void step(const json& message, bool reset, Writer& reply) {
    const bool is_list = message.contains("tensors");
    const std::span<const json> tensors =
        is_list ? std::span(message["tensors"].get_ref<const json::array_t&>())
                : std::span(&message, 1);
    if (reset) {
      const auto text = message.at("rule").get<std::string>();
      rule_ = message.contains("formula")
                  ? parse_carried_rule(text, message["formula"].get<std::string>())
                  : parse_carried_rule(text);
    }
    Request request{{}, message.value("grad_scale", 1.0), message.value("overflow", false)};
    std::vector<Placement> placements;
    Tensors params, grads;
    for (const json& tensor : tensors) {
      const auto shape = tensor.at("shape").get<io::Shape>();
      const std::size_t size = io::count_elements(shape);
      Turn& turn = request.turns.emplace_back(Turn{tensor.at("step").get<std::int64_t>(),
                                                   rule_.settings, !tensor.at("grad").is_null()});
      for (const Setting setting : kSettings) {
        if (uses(rule_, setting))
          turn.settings[setting] =
              Number::binary(tensor.at("settings").at(rule_.name_of(setting)).get<double>());
      }
      placements.push_back(placement_in(tensor));
      params.push_back({shape, protocol::numbers(tensor, "param", size)});
      grads.push_back({shape, turn.has_gradient ? protocol::numbers(tensor, "grad", size)
                                                : std::vector<double>(size)});
    }
    if (reset) subject_.start_placed(rule_, placements, params);
    load_state(tensors);
    const Tensors given = grads;
    if (const std::string damage = subject_.answer(request, params, grads); !damage.empty())
      reply.add("damage", damage);

    std::vector<Writer> results(params.size());
    for (std::size_t j = 0; j < params.size(); ++j) {
      results[j].add_numbers("param", params[j].values);
      if (grads[j] != given[j]) results[j].add_numbers("grad", grads[j].values);
    }
    show_state(results);
    is_list ? reply.add_objects("tensors", results) : reply.merge(results.at(0));
  }

  void load_state(std::span<const json> tensors) {
    for (const Slot slot : kSlots) {
      if (tensors.empty() || !tensors[0].contains("state") ||
          !tensors[0]["state"].contains(rule_.name_of(slot)))
        continue;
      Tensors values = subject_.state(slot);
      for (std::size_t j = 0; j < values.size() && j < tensors.size(); ++j) {
        values[j].values =
            protocol::numbers(tensors[j].at("state"), rule_.name_of(slot), values[j].values.size());
      }
      subject_.set_state(slot, with_stored_sign(rule_, slot, values));
    }
  }

  void show_state(std::vector<Writer>& results) const {
    for (const Slot slot : kSlots) {
      if (!subject_.capabilities().readable_state || !keeps(rule_, slot)) continue;
      const Tensors values = with_stored_sign(rule_, slot, subject_.state(slot));
      for (std::size_t j = 0; j < results.size(); ++j) {
        if (!values[j].values.empty())
          results[j].add_numbers(rule_.name_of(slot), values[j].values);
      }
    }
  }

  Subject& subject_;
  Rule rule_ = parse_rule("paper.gd");
};

}  // namespace

void serve(Subject& subject, std::istream& requests, std::ostream& answers) {
  Server server(subject);
  for (std::string line; std::getline(requests, line);) {
    try {
      answers << server.reply_to(protocol::parse(line)) << '\n' << std::flush;
    } catch (const json::exception& error) {
      throw InputError(std::string("the request is malformed: ") + error.what());
    }
  }
}

}  // namespace truestep::oracle
