#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace truestep {

/// A rule's name, then each key=value without blanks or quotes. It may be written as people paste
/// it, up to "torch.optim.AdamW(lr = 1e-3, betas=(0.9, 0.95))". Throws InputError.
std::vector<std::string> rule_words(std::string_view text);

}  // namespace truestep
