// The step is right, but its state is quantised in another way.

#include <fmt/format.h>

#include "truestep/oracle/diagnosis/catalogue.h"
#include "truestep/oracle/trace/coded_state.h"
#include "truestep/rules/spellings.h"
#include "truestep/rules/state.h"

namespace truestep::oracle::hypotheses {
namespace {

Hypothesis with_codec(std::string id, std::string text, const std::string& words,
                      const std::optional<Codec>& codec) {
  const auto apply = [codec](Rule& rule, Trace& trace) {
    rule.profile.codec = codec;
    for (TraceTensor& tensor : trace.tensors) {
      for (const Slot slot : kSlots) {
        if (auto& shown = tensor.state[slot]; codec && shown && shown->coded)
          decode(*shown, *codec, is_never_negative(rule, slot), tensor.shape);
      }
    }
  };
  return {std::move(id), std::move(text), apply, "with " + words, {"codec"}};
}

void add_other_books(const Codec& own, List& list) {
  constexpr std::array texts{
      "each value goes to its nearest code, without a grid or a rule for signs",
      "values go to a grid of 65,536 points before their nearest code",
      "a negative value never gets the code of 0"};
  for (std::size_t k = 0; k < texts.size(); ++k) {
    Codec other = own;
    other.encoder = static_cast<Encoder>(k);
    if (other == own || (other.encoder == Encoder::grid && own.kind == CodecKind::torchao_fp8))
      continue;
    list.push_back(with_codec("state/encoder", texts.at(k),
                              fmt::format("encoder={}", spellings::kEncoder.at(k)), other));
  }
  Codec other = own;
  other.signed_book = !own.signed_book;
  list.push_back(with_codec("state/book",
                            fmt::format("state that is never negative has the {} book",
                                        other.signed_book ? "signed" : "unsigned"),
                            fmt::format("signed_book={}", other.signed_book), other));
}

void add_other_sizes(const Codec& own, List& list) {
  list.push_back(not_quantised());
  Codec other = own;
  other.min_size = 0;
  list.push_back(with_codec("state/threshold", "the state of small tensors is quantised too",
                            "min_8bit_size=0", other));
  other = own;
  for (other.block_size = 32; other.block_size <= Codec::kLargestBlock; other.block_size *= 2) {
    list.push_back(with_codec("state/block-size",
                              fmt::format("a block has {} elements", other.block_size),
                              fmt::format("block_size={}", other.block_size), other));
  }
}

void add_slips(List& list) {
  using enum CodecSlip;
  for (const auto& [slip, id, text] :
       std::initializer_list<std::tuple<CodecSlip, const char*, const char*>>{
           {scale_without_abs, "scale-without-abs",
            "a block's scale is its largest value, and not its largest magnitude"},
           {scale_of_a_whole_tail, "tail-scale",
            "the short last block takes its scale from elements of the one before too"},
           {late_scale, "stale-scale", "each block has the scale of the step before"},
           {first_scale, "stale-scale", "each block keeps the scale of step 1"},
           {late_scale_in_encoding, "stale-scale-in-encoding",
            "the codes are made with the old scale, and stored with the new one"},
           {codes_up, "code-offset", "every code is one too high"},
           {codes_down, "code-offset", "every code is one too low"},
           {rounds_down, "code-rounding",
            "each value goes to the code below it, and not to the nearest"},
           {rounds_to_zero, "code-rounding",
            "each value goes to the code towards 0, and not to the nearest"},
           {steps_as_stored, "steps-as-stored",
            "the parameter moves with the new state as it is after quantising"}}) {
    const auto apply = [slip = slip](Rule& /*rule*/, Trace& trace) {
      for (TraceTensor& tensor : trace.tensors) tensor.quirks.codec = slip;
    };
    list.push_back({id_of("state", id), text, apply, "", {"codec"}});
  }
}

}  // namespace

Hypothesis not_quantised() {
  return with_codec("state/not-quantised", "the state is not quantised", "codec=none",
                    std::nullopt);
}

List wrong_codec(const Symptoms& symptoms) {
  const std::optional<Codec>& own = symptoms.failing().rule.profile.codec;
  const TraceTensor& tensor = symptoms.tensor();
  List list;
  if (own) {
    add_other_books(*own, list);
    add_slips(list);
  }
  // Codes have shown which codec they are of, and how long its blocks are.
  if (std::ranges::any_of(tensor.state.values, [](const auto& one) { return one && one->coded; }))
    return list;
  if (counting_array(symptoms.failing().rule)) return list;
  if (own) add_other_sizes(*own, list);
  for (std::size_t k = 0; k < spellings::kCodec.size(); ++k) {
    const Codec other(static_cast<CodecKind>(k));
    if (!other.quantises(tensor.size) || other == own) continue;
    list.push_back(with_codec(
        "state/codec", fmt::format("the state is quantised as by {}", spellings::kCodec.at(k)),
        fmt::format("codec={}", spellings::kCodec.at(k)), other));
  }
  return list;
}

}  // namespace truestep::oracle::hypotheses
