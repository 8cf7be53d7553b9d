#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace truestep {

/// The rule string for Python such as `opt = torch.optim.AdamW(model.parameters(), lr=3e-4)`, and
/// any words after it. Nothing if the text is no call. Throws InputError for an argument whose
/// value is not written in the text, or that no rule has a word for.
std::optional<std::string> rule_in_a_call(std::string_view text);

}  // namespace truestep
