#pragma once

#include <vector>

#include "truestep/oracle/envelope/block.h"

namespace truestep::oracle {

/// A block with ranges of its own, on which a step can be run again to another end.
class Trial {
 public:
  /// It keeps the ranges as they are now, before the step.
  explicit Trial(const Block& original) : block(original), original_(original) {
    each_range([&](Range& range, const Range& /*of_the_original*/) {
      for (double** end : {&range.lo, &range.hi})
        *end = own_.emplace_back(*end, *end + block.size).data();
    });
  }
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;

  Block block;

  /// Gives the original block the ranges that this one has.
  void adopt() {
    each_range([&](const Range& range, const Range& of_the_original) {
      std::copy_n(range.lo, block.size, of_the_original.lo);
      std::copy_n(range.hi, block.size, of_the_original.hi);
    });
  }

 private:
  template <class Visit>
  void each_range(const Visit& visit) {
    visit(block.allowed_x, original_.allowed_x);
    if (block.carried.lo != nullptr) visit(block.carried, original_.carried);
    for (const Slot slot : kSlots) {
      if (block.state[slot].lo != nullptr) visit(block.state[slot], original_.state[slot]);
    }
  }

  Block original_;
  std::vector<std::vector<double>> own_;
};

}  // namespace truestep::oracle
