#pragma once

#include "truestep/oracle/judge/tally.h"
#include "truestep/oracle/judge/witness.h"
#include "truestep/oracle/trace/chunks.h"

namespace truestep::oracle {

struct JudgeOptions {
  std::optional<Format> dtype;  ///< the parameter's real format, if the file's is wider
  int threads = 0;              ///< 0 takes OpenMP's default
  std::string target;           ///< one of envelope_targets(), or empty for the fastest
  /// Below 1, shrinks every rounding budget, to test that they are needed. It cannot exceed 1.
  double budget_share = 1;
  /// Takes every format to be float64. The envelope is then a prediction to fit settings with, and
  /// judges nothing.
  bool unrounded = false;
  Progress progress;  ///< told of each pass over the data
};

class ChunkRun;
class Reductions;

/// The envelope of one rule over one trace, which must outlive it.
/// No result depends on the number of threads or on the target.
class Judge {
 public:
  enum class Evidence : std::uint8_t { param, param_or_state };
  static constexpr std::size_t kAllRows = std::numeric_limits<std::size_t>::max();

  Judge(const Trace& trace, const Rule& rule, const JudgeOptions& options);

  /// The judge of the same rule with every lr multiplied by `scale`.
  [[nodiscard]] Judge with_lr_times(double scale) const;
  /// With each step multiplied, but for weight decay where that is a term apart.
  [[nodiscard]] Judge with_gradient_term_times(double scale) const;
  [[nodiscard]] Judge with_the_gradient_reversed() const;

  [[nodiscard]] Tally tally(const Chunks& chunks) const;
  /// Whether anything is outside, or stochastic rounding is not fair. Stops as soon as it knows.
  [[nodiscard]] bool rejects(const Chunks& chunks, Evidence evidence,
                             std::size_t rows = kAllRows) const;
  /// The inputs, the value seen and the range allowed at a position that is outside.
  [[nodiscard]] Witness explain(const Position& position) const;

  /// Follows one element up to its position, from the last row that needs none before it. Each
  /// row is judged on the target that `target_at` gives. Returns whether the element is outside.
  [[nodiscard]] bool is_outside(const Position& position,
                                const std::function<Target(std::size_t row)>& target_at) const;

  /// Shows each block of the chunks, once it is judged. One thread does so, step after step, for up
  /// to so many rows.
  using Observer = std::function<void(const Chunk& chunk, std::size_t row, const Block& block)>;
  void observe(const Chunks& chunks, const Observer& observer, std::size_t rows = kAllRows) const;

  [[nodiscard]] const std::vector<TensorModel>& models() const { return models_; }

 private:
  [[nodiscard]] Judge with_scales(const std::function<void(TensorModel&)>& change) const;
  void start_reductions();
  [[nodiscard]] StepModel step_with_sums(std::size_t tensor, std::size_t row) const;
  Counts judge(const Chunk& chunk, std::size_t row, ChunkRun& run) const;
  void report(std::size_t chunk, std::size_t chunks, std::size_t row, std::size_t rows) const;

  const Trace* trace_;
  int threads_;
  Progress progress_;
  const Target* target_;
  std::vector<TensorModel> models_;
  /// None, one for each tensor, or one for all of them.
  std::vector<std::shared_ptr<Reductions>> reductions_;
};

}  // namespace truestep::oracle
