// The formula is right, but its state is lost, or was recorded wrongly.

#include <fmt/format.h>

#include <algorithm>

#include "truestep/oracle/diagnosis/catalogue.h"

namespace truestep::oracle::hypotheses {
namespace {

std::set<std::string> parts_with(const Rule& rule, const std::vector<Slot>& slots) {
  const PerSlot<const char*> parts{
      {"beta1", "beta2", "max", "momentum", "beta2", "beta2_power", "beta2_power"}};
  std::set<std::string> all;
  for (const Slot slot : slots) all.insert(rule.formula ? rule.name_of(slot) : parts[slot]);
  return all;
}

Hypothesis forgetting(const Rule& rule, std::string id, std::string text,
                      const std::vector<Slot>& slots, std::int64_t at) {
  const auto apply = [=](Rule& /*rule*/, Trace& trace) {
    for (TraceTensor& tensor : trace.tensors) {
      for (const Slot slot : slots) {
        if (at == Quirks::kAlways) tensor.state[slot].reset();
        tensor.quirks.lost_at[slot] = at;
      }
    }
  };
  return {std::move(id), std::move(text), apply, "", parts_with(rule, slots)};
}

Hypothesis swapping(const Rule& rule, const TraceTensor& named, Slot one, Slot other) {
  const auto apply = [=](Rule& /*rule*/, Trace& trace) {
    for (TraceTensor& tensor : trace.tensors) {
      auto &a = tensor.state[one], &b = tensor.state[other];
      if (a && b && a->before.shape() == b->before.shape()) std::swap(a, b);
    }
  };
  return {
      "state/swapped",
      fmt::format("the arrays {} and {} are swapped", io::last_part(named.state[one].value().name),
                  io::last_part(named.state[other].value().name)),
      apply, "", parts_with(rule, {one, other})};
}

}  // namespace

List wrong_state(const Symptoms& symptoms) {
  List list;
  const TraceTensor& tensor = symptoms.tensor();
  const Rule& rule = symptoms.failing().rule;
  const Judge judge = symptoms.failing().judge();
  std::vector<Slot> kept;
  for (const Slot slot : kSlots) {
    if (!judge.models()[symptoms.first().tensor].keeps(slot)) continue;
    for (const Slot earlier : kept) {
      if (tensor.state[slot] && tensor.state[earlier])
        list.push_back(swapping(rule, tensor, earlier, slot));
    }
    kept.push_back(slot);
    list.push_back(forgetting(rule, "state/never-written",
                              rule.name_of(slot) + " is never written back", {slot},
                              Quirks::kAlways));
  }
  if (kept.empty()) return list;
  list.push_back(forgetting(rule, "state/never-written", "the state is never written back", kept,
                            Quirks::kAlways));
  const std::int64_t at = symptoms.first().step;
  if (at == 1) return list;
  const Hypothesis lost =
      forgetting(rule, "state/lost", fmt::format("the state is lost before step {}", at), kept, at);
  Hypothesis both = lost;
  both.id = "state/lost-with-counter";
  both.text = fmt::format(
      "the state and the step counter are lost before step {}, as in a resume that loads neither",
      at);
  both.apply = [at, forget = lost.apply](Rule& as, Trace& trace) {
    forget(as, trace);
    for (TraceTensor& each : trace.tensors)
      each.quirks.counter = [at](std::int64_t t) { return t < at ? t : t - at + 1; };
  };
  list.insert(list.begin(), {lost, both});  // where both fit, this claims less
  return list;
}

// Views of one buffer all show its last value. That one is still held to the rule.
List misrecorded_state(const Symptoms& symptoms) {
  const Trace& trace = *symptoms.failing().trace;
  const Rule& rule = symptoms.failing().rule;
  std::vector<Slot> shared;
  std::string names;
  for (const Slot slot : kSlots) {
    const bool repeats = std::ranges::all_of(trace.tensors, [&](const TraceTensor& tensor) {
      const auto& shown = tensor.state[slot];
      return shown && !shown->input_only && tensor.rows() > 1 && shown->ends_alike();
    });
    if (!repeats) continue;
    names += (shared.empty() ? "" : " and ") + rule.name_of(slot);
    shared.push_back(slot);
  }
  if (shared.empty()) return {};
  const auto apply = [shared](Rule& /*rule*/, Trace& changed) {
    for (TraceTensor& tensor : changed.tensors) {
      for (const Slot slot : shared) tensor.quirks.shown_only_at_the_end[slot] = true;
    }
  };
  return {{"state/not-copied",
           fmt::format("{} {} recorded without a copy, so every step shows the last value", names,
                       shared.size() == 1 ? "was" : "were"),
           apply, "", parts_with(rule, shared)}};
}

}  // namespace truestep::oracle::hypotheses
