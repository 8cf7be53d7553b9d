#include "truestep/oracle/report/glossary.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "truestep/io/text/escape.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

struct Entry {
  std::string_view word, meaning;
};

constexpr auto kLabels = std::to_array<Entry>({
    {"cause", "named only if it explains every error; its id is in brackets"},
    {"would show", "mistakes that were tried on these data, and caught"},
    {"not covered", "what this report says nothing about"},
    {"also fits", "other ways to put the cause, which the data allow too"},
    {"evidence", "facts about where the errors lie"},
    {"first doubt", "wrong only if what was assumed is so"},
    {"its inputs", "of the first wrong value; a range where state is hidden"},
    {"allowed", "findings that you named as known"},
    {"to allow", "ids for --allow, if CI is to go on while you mend it"},
    {"hazard", "follows the rule, and may still harm training"},
    {"rule", "the update that was claimed, with all its settings"},
    {"arithmetic", "the formats that it is taken to round in"},
    {"rests on", "why the limit on rounding can be trusted"},
    {"diagnosis", "the cause, and what confirms it"},
    {"ruled out", "wrong rules that these data reject"},
    {"not ruled out", "wrong rules that would give the same data"},
});

constexpr auto kFamilies = std::to_array<Entry>({
    {"formula", "plain tensors, at the rule's settings and at exaggerated ones"},
    {"options", "each option of the rule, turned on or off"},
    {"matrices", "matrices of several shapes, for a rule that orthogonalises"},
    {"blocks", "state that is quantised in blocks"},
    {"range", "realistic, tiny and huge numbers"},
    {"branches", "both sides of each comparison in the formula"},
    {"sizes", "many lengths and shapes, which show a wrong tail or index"},
    {"storage", "transposed, sliced and misaligned arrays"},
    {"lists", "many tensors in one call"},
    {"long", "thousands of steps, and large step counts"},
    {"events", "settings that change, and steps that must be skipped"},
    {"resume", "state that is saved and loaded"},
    {"repeats", "the same run again"},
    {"rounding", "steps far smaller than the format can show"},
    {"huge", "millions or billions of elements"},
});

constexpr auto kTerms = std::to_array<Entry>({
    {"update", "One weight at one step. Each is judged by itself."},
    {"rounding",
     "truestep works out the range of values that a correct floating-point implementation could "
     "give, in any usual order of operations. The manual calls that range the envelope. There is "
     "no tolerance to choose."},
    {"trace", "A recorded run: the weights and the gradients at each step."},
    {"case", "One set of inputs that truestep chose, to bring out one kind of fault."},
    {"state", "What the optimizer keeps between steps, such as Adam's averages m and v."},
    {"subject", "The implementation that is being probed."},
    {"lr", "The learning rate."},
    {"eps", "The small number that keeps a divisor away from zero."},
    {"param", "The weight that the optimizer updates; x in the equations."},
    {"Coq", "A proof assistant: a program that checks each step of a proof."},
});

std::string_view meaning_in(std::span<const Entry> entries, std::string_view word) {
  const auto found = std::ranges::find(entries, word, &Entry::word);
  return found == entries.end() ? "" : found->meaning;
}

}  // namespace

std::string_view meaning_of_label(std::string_view label) { return meaning_in(kLabels, label); }

std::string_view meaning_of_family(std::string_view family) {
  return meaning_in(kFamilies, family);
}

std::string Glossary::explained(std::string_view text) {
  std::vector<std::string> words = split(printable(text), ' ');
  for (std::string& word : words) {
    const std::string bare = word.substr(0, word.find_last_not_of(",;:.)") + 1);
    const auto* const term = std::ranges::find_if(kTerms, [&](const Entry& entry) {
      return bare == entry.word || bare == std::string(entry.word) + "s";
    });
    word = term == kTerms.end() || !used_.insert(term->word).second
               ? io::xml_escaped(word)
               : fmt::format(
                     R"(<span class="term" tabindex="0">{}<span role="tooltip">{}</span></span>{})",
                     bare, io::xml_escaped(term->meaning), word.substr(bare.size()));
  }
  return join(words, " ");
}

}  // namespace truestep::oracle
