#include "truestep/rules/library.h"

#include <mutex>

#include "truestep/rules/library_files.h"
#include "truestep/rules/tagged_line.h"

namespace truestep {
namespace {

/// A `source` line declares the rule that it is tagged with.
const std::map<std::string, std::string_view, std::less<>>& files_by_rule() {
  static const auto all = [] {
    std::map<std::string, std::string_view, std::less<>> files;
    for (const std::string_view file : library_files()) {
      for (const std::string& line : split(file, '\n')) {
        if (const TaggedLine tagged(line); tagged.text.starts_with("source "))
          files[tagged.tags.at(0)] = file;
      }
    }
    return files;
  }();
  return all;
}

std::string version_of(std::string_view name, std::string_view file) {
  std::string text;
  for (const std::string& line : split(trim(file), '\n')) {
    if (const TaggedLine tagged(line); tagged.belongs_to(name)) text += tagged.text + "\n";
  }
  return text;
}

}  // namespace

std::vector<std::string> library_names() {
  std::vector<std::string> names;
  for (const auto& entry : files_by_rule()) names.push_back(entry.first);
  return names;
}

std::shared_ptr<const formula::Formula> library_formula(std::string_view name) {
  const auto found = files_by_rule().find(name);
  if (found == files_by_rule().end()) return nullptr;
  static std::mutex mutex;
  static std::map<std::string, std::shared_ptr<const formula::Formula>> checked;
  const std::scoped_lock lock(mutex);
  auto& formula = checked[found->first];
  if (!formula) {
    formula = std::make_shared<const formula::Formula>(
        found->first, version_of(name, found->second), formula::Origin::named);
  }
  return formula;
}

const std::map<std::string, std::string, std::less<>>& not_modelled() {
  static const auto all = [] {
    std::map<std::string, std::string, std::less<>> reasons;
    for (const std::string& line : split(not_modelled_file(), '\n')) {
      const TaggedLine tagged(line);
      for (const std::string& name : tagged.tags) reasons[name] = tagged.text;
    }
    return reasons;
  }();
  return all;
}

std::optional<std::string> why_not_modelled(std::string_view name) {
  const auto found = not_modelled().find(name);
  return found == not_modelled().end() ? std::nullopt : std::optional(found->second);
}

}  // namespace truestep
