#pragma once

// exp, log, cos and powers of any interval. Each is NaN where its function may be undefined. They
// assume that the C library's exp, log and cos are within one unit in the last place.

#include "truestep/oracle/envelope/bounds.h"

namespace truestep::oracle {

Bounds exp_bounds(Bounds y, double u, double tiny);
Bounds log_bounds(Bounds a, double u, double tiny);
Bounds cos_bounds(Bounds y, double u);
Bounds any_power_bounds(Bounds base, Bounds exponent, double u, double tiny);
/// The base may be negative.
Bounds whole_power_bounds(Bounds base, double exponent, double u, double tiny);

}  // namespace truestep::oracle
