#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "truestep/rules/idioms.h"

namespace truestep {

/// In `code`, #key is that word's number, and $name is any name. A call lists its arguments in
/// their order. #fall_steps is total_steps - warmup_steps, #end_share is end_lr / lr, and
/// #rank_below is decay_min_rank - 1. #scales, #boundaries and #rates stand for whole lists.
struct IdiomPattern {
  std::string_view framework;
  Idiom idiom;
  std::string code;
  std::string_view implied;  ///< further words
};

/// The first that fits is written; the later ones are other ways that people write the same.
const std::vector<IdiomPattern>& idiom_patterns();

}  // namespace truestep
