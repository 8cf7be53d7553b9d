#pragma once

// What a quantising store allows. docs/envelope.md has the lemma.

#include <span>

#include "truestep/oracle/envelope/arithmetic.h"
#include "truestep/oracle/envelope/block.h"

namespace truestep::oracle {

/// A fault of a codec that a diagnosis supposes.
enum class CodecSlip : std::uint8_t {
  none,
  scale_without_abs,
  scale_of_a_whole_tail,  ///< a short last block takes it from as many elements as a whole one has
  late_scale,             ///< that of the step before
  first_scale,            ///< that of step 1
  late_scale_in_encoding,
  codes_up,
  codes_down,
  rounds_down,
  rounds_to_zero,
  steps_as_stored,  ///< the parameter moves with the state as it is after the store
};

/// One state array under a codec.
class CodeEnvelope {
 public:
  CodeEnvelope(const Codec& codec, bool is_never_negative, const Arithmetic& arithmetic,
               CodecSlip slip = CodecSlip::none);

  /// Turns the ranges of the computed values of whole blocks into those of the stored values.
  /// Nothing between two codes is honest, so where a value was `seen`, its range is the nearest
  /// code's. `scales` has one for each block, and is kept from step to step.
  void store(Range values, std::size_t size, const double* seen, std::span<Bounds> scales,
             bool is_first) const;

 private:
  struct Codes {
    std::size_t first, last;
  };

  [[nodiscard]] Bounds scale_of(Range values, std::size_t begin, std::size_t end) const;
  [[nodiscard]] double through_the_grid(double z, double outward) const;
  [[nodiscard]] std::size_t nearest_code(double z, double outward) const;
  [[nodiscard]] Codes codes_of(Bounds value, Bounds scale) const;
  [[nodiscard]] Bounds decoded(std::size_t code, Bounds scale) const;
  [[nodiscard]] Bounds stored(Codes codes, Bounds scale, const double* seen) const;

  Codec codec_;
  std::span<const double> book_;
  CodecSlip slip_;
  double u_, tiny_, division_roundings_;
};

}  // namespace truestep::oracle
