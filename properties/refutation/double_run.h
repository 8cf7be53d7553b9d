#pragma once

// A rule run in doubles. This guides a search and draws a picture, and shows nothing.

#include <cmath>

#include "truestep/properties/refutation/circuit.h"

namespace truestep::properties {

struct DoubleMath {
  static double divide(double a, double b) { return a == 0 ? 0 : a / b; }
  static double sqrt(double a) { return std::sqrt(a); }
  static double max(double a, double b) { return a < b ? b : a; }
  static double exp(double a) { return std::exp(a); }
  static double log(double a) { return std::log(a); }
  static double cos(double a) { return std::cos(a); }
  static double power(double a, double b) { return std::pow(a, b); }
  static double if_less(double a, double b, double yes, double no) { return a < b ? yes : no; }
};
using DoubleMachine = Machine<double, DoubleMath>;

/// From the rule's first state. Between steps, a caller may clip x or put the run elsewhere.
class DoubleRun {
  DoubleMachine machine_;

 public:
  DoubleRun(const Circuit& circuit, double start)
      : machine_(circuit), x(start), state(machine_.first_state()) {}

  void step(double g) {
    machine_.set_step(static_cast<double>(++t));
    x = machine_.step(x, g, state);
  }

  double x;
  std::vector<double> state;
  std::int64_t t = 0;  ///< steps taken
};

}  // namespace truestep::properties
