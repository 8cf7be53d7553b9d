#pragma once

#include "truestep/reference/comparison.h"

namespace truestep::reference {

/// Adds numbers that may cancel exactly, as x - 1 does when steps of 0.1 land on 1. What is left
/// then is rounding error, whose sign would choose a side of a kink. So a sum that has lost nearly
/// all digits is 0. If it is not really 0, the run at twice the precision disagrees.
template <class S>
class CancellingSum {
 public:
  CancellingSum() {
    if constexpr (!std::is_floating_point_v<S>) {  // doubles have no digits to spare
      noise_ = ten_to(std::int64_t{kGuardDigits} - S::thread_default_precision());
    }
  }

  S operator()(const S& a, const S& b) const {
    using std::isfinite;
    S sum = a + b;
    if ((a < 0) != (b < 0) && isfinite(sum) && abs(sum) <= noise_ * abs(a)) sum = 0;
    return sum;
  }

 private:
  S noise_{0};
};

}  // namespace truestep::reference
