// A codec that is faithful to its definition can still do harm.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "truestep/oracle/report/hazards.h"
#include "truestep/oracle/trace/wording.h"
#include "truestep/rules/state.h"

namespace truestep::oracle {
namespace {

/// How often something happened, and the longest step that came next, in units of lr.
struct Occurrences {
  std::uint64_t count = 0;
  double longest_step = 0;
};

bool is_surely_zero(const Range& range, std::size_t i) {
  return range.lo[i] == 0 && range.hi[i] == 0;
}
bool is_surely_not_zero(const Range& range, std::size_t i) {
  return range.lo[i] > 0 || range.hi[i] < 0;
}

class CodecObserver {
 public:
  explicit CodecObserver(const Judge& judge) : judge_(judge) {}

  void observe(const Chunk& chunk, std::size_t row, const Block& block) {
    const TensorModel& model = judge_.models()[chunk.tensor];
    const TraceTensor& tensor = model.tensor();
    if (row == 0 || tensor.jumps_at(row)) elements_.assign(block.size, {tensor.step(row) == 1});
    const Settings settings = tensor.settings_at(model.rule(), row);
    const double lr = settings[Setting::lr].value();
    const double decay =
        uses(model.rule(), Setting::weight_decay) ? settings[Setting::weight_decay].value() : 0;
    const bool decay_is_apart =
        decay == 0 || (!model.rule().formula && model.rule().axes.decouples_decay());
    const double rounding = 4 * info(model.arithmetic().param).unit_roundoff;
    for (std::size_t i = 0; i < block.size; ++i) {
      Element& element = elements_[i];
      const double by_decay = (lr * decay + rounding) * std::abs(block.x[i]);
      const double step = lr == 0 ? 0 : (std::abs(block.new_x[i] - block.x[i]) - by_decay) / lr;
      element.is_untouched &= block.grad[i] == 0 && (decay_is_apart || block.x[i] == 0);
      if (element.lacks_v) lost_v.longest_step = std::fmax(lost_v.longest_step, step);
      if (element.is_untouched) invented.longest_step = std::fmax(invented.longest_step, step);
      element.lacks_v = model.is_quantised(Slot::m) && model.is_quantised(Slot::v) &&
                        is_surely_zero(block.state[Slot::v], i) &&
                        is_surely_not_zero(block.state[Slot::m], i);
      lost_v.count += element.lacks_v ? 1 : 0;
      if (element.is_untouched) count_invented(model, block, i);
    }
    examined += block.size;
  }

  Occurrences lost_v, invented;
  std::set<std::string> invented_in;
  double largest_root_of_v = 0;
  std::uint64_t examined = 0;

 private:
  struct Element {
    bool is_untouched = false;  ///< it has had no gradient since step 1
    bool lacks_v = false;
  };

  void count_invented(const TensorModel& model, const Block& block, std::size_t i) {
    bool is_invented = false;
    for (const Slot slot : kElementSlots) {
      if (!model.is_quantised(slot) || !is_surely_not_zero(block.state[slot], i) ||
          model.initial_state(slot).hi != 0 || !has_a_plain_start(model.rule(), slot))
        continue;
      is_invented = true;
      invented_in.insert(model.rule().name_of(slot));
      if (slot == Slot::v)
        largest_root_of_v = std::max(largest_root_of_v, std::sqrt(block.state[slot].lo[i]));
    }
    invented.count += is_invented ? 1 : 0;
  }

  const Judge& judge_;
  std::vector<Element> elements_;
};

}  // namespace

std::vector<Hazard> codec_hazards(const Judge& judge) {
  Chunks quantised;
  for (std::size_t j = 0; j < judge.models().size(); ++j) {
    if (judge.models()[j].codec())
      std::ranges::copy(chunks_of(j, judge.models()[j].tensor().size),
                        std::back_inserter(quantised));
  }
  if (quantised.empty()) return {};
  CodecObserver seen(judge);
  judge.observe(sample_of(quantised), [&](const Chunk& chunk, std::size_t row, const Block& block) {
    seen.observe(chunk, row, block);
  });
  const auto share = [&](const Occurrences& found) {
    return fmt::format("in {} of {} examined", grouped(found.count),
                       counted(seen.examined, "update"));
  };
  std::vector<Hazard> hazards;
  if (seen.lost_v.count > 0) {
    const double longest = seen.lost_v.longest_step;
    hazards.push_back(
        {"v stored as 0",
         "v is stored as 0 while m is not, " + share(seen.lost_v) +
             ". If the next gradient is small, m is then divided by little more than eps" +
             (longest > 1 ? fmt::format("; such a step here was {:.3g} times lr", longest) : "")});
  }
  if (seen.invented.count > 0) {
    const double longest = seen.invented.longest_step;
    hazards.push_back(
        {"0 stored as non-zero",
         fmt::format(
             "where there has been no gradient, {} is stored as another number than 0, {}. {}",
             join({seen.invented_in.begin(), seen.invented_in.end()}, " or "), share(seen.invented),
             longest > 0
                 ? fmt::format("Such weights then move by up to {:.3g} times lr in a step", longest)
             : seen.largest_root_of_v > 0
                 ? fmt::format(
                       "The root of v is there up to {:.3g}, which shortens their first real steps",
                       seen.largest_root_of_v)
                 : "Such weights may then move without one")});
  }
  return hazards;
}

}  // namespace truestep::oracle
