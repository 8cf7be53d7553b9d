#pragma once

// The catalogue of faults. Each function gives those of one kind that could explain the symptoms.

#include "truestep/oracle/diagnosis/symptoms.h"

namespace truestep::oracle::hypotheses {

using List = std::vector<Hypothesis>;

List wrong_lines(const Symptoms& symptoms);
List other_axes(const Symptoms& symptoms);
List other_dialects(const Symptoms& symptoms);
List other_arithmetic(const Symptoms& symptoms);
List wrong_counters(const Symptoms& symptoms);
List skipped_steps(const Symptoms& symptoms);
List misread_settings(const Symptoms& symptoms);
List wrong_state(const Symptoms& symptoms);
List misread_gradients(const Symptoms& symptoms);
List wrong_codec(const Symptoms& symptoms);
List wrong_iteration(const Symptoms& symptoms);

/// The slips in the formula of a rule on the axes. They are tried only if nothing else fits.
List wrong_lines_of_axes(const Symptoms& symptoms);

/// That slip, in an optimizer that takes the option to be as `usual` whatever it is told.
Hypothesis also_ignoring(const std::string& option, bool usual, Hypothesis slip);

/// These have a number that is fitted to the data. Of one id, the shortest come first.
List fitted_settings(const Symptoms& symptoms);
List fitted_constants(const Symptoms& symptoms);
List fitted_gradients(const Symptoms& symptoms);

/// These are made for the one trace that has the symptoms, and are no explanation of another.
List misrecorded_state(const Symptoms& symptoms);
List clipped_norms(const Symptoms& symptoms);
List unrecorded_schedule(const Symptoms& symptoms);

/// A probe must rule these out.
Hypothesis not_quantised();
Hypothesis squaring_entries();

/// The optimizer counts step t of this tensor as counter(tensor, t).
Hypothesis counting(
    std::string id, std::string text,
    const std::function<std::int64_t(const std::string& tensor, std::int64_t t)>& counter);

/// It takes the gradient g to be distorted(g).
Hypothesis distorting(std::string id, std::string text,
                      const std::function<double(double)>& distorted);

/// kind/name, as ids spell it: "setting/weight-decay".
inline std::string id_of(const std::string& kind, std::string name) {
  std::ranges::replace(name, '_', '-');
  return kind + "/" + name;
}

}  // namespace truestep::oracle::hypotheses
