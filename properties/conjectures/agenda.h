#pragma once

#include <set>

#include "truestep/properties/conjectures/finding.h"
#include "truestep/properties/suite.h"

namespace truestep::properties::conjectures {

/// What a list of ids asks for: claims of the registry, and a rule's `claim` lines and properties.
class Agenda {
 public:
  /// No ids ask for everything. `rule` is the rule string as the user wrote it, since the settings
  /// that it gives are not drawn. Throws InputError for an id that names nothing.
  Agenda(const std::vector<std::string>& ids, const std::optional<std::string>& rule);

  [[nodiscard]] const std::vector<const Claim*>& registered() const { return registered_; }

  /// Tests the lines and the properties on the exact rule, whatever the options' subject is.
  /// `replay` says how to run the one with this id again.
  [[nodiscard]] std::vector<Finding> findings(
      const SuiteOptions& options,
      const std::function<std::string(const std::string&)>& replay) const;

 private:
  struct Item {
    std::string id;
    bool is_a_property;
    std::size_t number;
  };

  void examine(const Item& item, const SuiteOptions& options, const std::function<void()>& on_case,
               Finding& finding) const;

  std::vector<const Claim*> registered_;
  Rule rule_;
  std::set<std::string> given_;
  std::vector<Item> items_;
};

}  // namespace truestep::properties::conjectures
