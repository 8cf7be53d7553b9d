#include "truestep/fast/cpu/step.h"

#include <omp.h>

#include <algorithm>

#include "truestep/fast/cpu/norm.h"
#include "truestep/fast/cpu/update.h"
#include "truestep/fast/kernel_subject.h"
#include "truestep/fast/norm_order.h"
#include "truestep/rules/float_environment.h"
#include "truestep/rules/text.h"

namespace truestep::fast::cpu {
namespace {

/// The update phase is shared out in pieces of whole vectors and whole cache lines.
constexpr std::size_t kPiece = 64;
/// With less work than this, waking a thread costs more than it saves.
constexpr std::size_t kElementsPerThread = 16384;

const Target& find_target(const std::string& name) {
  for (const Target& target : supported_targets()) {
    if (name.empty() || name == target.name) return target;
  }
  throw Unsupported("this machine has no target " + quote(name) + "; it has " +
                    join(targets(), ", "));
}

std::size_t count_pieces(std::span<const Operands> tensors, std::size_t piece) {
  std::size_t pieces = 0;
  for (const Operands& tensor : tensors) pieces += fast::count_pieces(tensor.size, piece);
  return pieces;
}

/// Cuts each tensor into pieces, and gives each thread an equal run of them: it calls
/// visit(tensor, begin, end, number of the first piece) for its part of each tensor.
template <class Visit>
void share_out(std::span<const Operands> tensors, std::size_t piece, int threads,
               const Visit& visit) {
  const std::size_t pieces = count_pieces(tensors, piece);
  const auto take_share = [&](std::size_t rank, std::size_t team) {
    const std::size_t first = pieces * rank / team;
    const std::size_t last = pieces * (rank + 1) / team;
    std::size_t before = 0;
    for (const Operands& tensor : tensors) {
      const std::size_t after = before + fast::count_pieces(tensor.size, piece);
      const std::size_t from = std::max(first, before);
      const std::size_t to = std::min(last, after);
      if (from < to)
        visit(tensor, (from - before) * piece, std::min((to - before) * piece, tensor.size), from);
      before = after;
    }
  };
  const auto team = static_cast<int>(std::min<std::size_t>(
      threads > 0 ? threads : omp_get_max_threads(), pieces * piece / kElementsPerThread));
  if (team <= 1) return take_share(0, 1);
#pragma omp parallel num_threads(team)
  {
    const DefaultFloatEnvironment environment;
    take_share(omp_get_thread_num(), omp_get_num_threads());
  }
}

}  // namespace

std::vector<std::string> targets() {
  std::vector<std::string> names;
  for (const Target& target : supported_targets()) names.emplace_back(target.name);
  return names;
}

Stepper::Stepper(Rule rule, std::uint64_t seed, const Execution& execution)
    : fast::Stepper(std::move(rule), seed),
      target_(&find_target(execution.target)),
      threads_(execution.threads) {
  if (threads_ < 0) throw InputError("the number of threads cannot be negative");
}

void Stepper::step(std::span<const Buffers> tensors, const Step& step) {
  const DefaultFloatEnvironment environment;
  const Plan made = plan_on_the_host(tensors, step);
  if (step.skip) return;
  if (made.recipe.branches.body == Body::adagrad_scalar) {
    sum_each_tensor(made);
    if (rule().norm_scope == NormScope::global)
      std::ranges::fill(tensor_sums_, add_in_order(tensor_sums_.data(), tensor_sums_.size()));
    add_norms(made, tensor_sums_);
  }
  update_all(made);
}

std::span<const double> Stepper::squared_norms(std::span<const Buffers> tensors, const Step& step) {
  const DefaultFloatEnvironment environment;
  sum_each_tensor(plan_with_a_norm(tensors, step));
  return tensor_sums_;
}

void Stepper::step(std::span<const Buffers> tensors, const Step& step,
                   std::span<const double> squared_norms) {
  const DefaultFloatEnvironment environment;
  const Plan made = plan_with_a_norm(tensors, step);
  if (squared_norms.size() != tensors.size()) throw InputError("each tensor needs one norm");
  if (std::ranges::any_of(squared_norms, [](double square) { return square < 0; }))
    throw InputError("a squared norm cannot be negative");
  if (step.skip) return;
  add_norms(made, squared_norms);
  update_all(made);
}

Stepper::Plan Stepper::plan_on_the_host(std::span<const Buffers> tensors, const Step& step) {
  if (count_their_own_steps(tensors))
    throw InputError("a tensor's steps_taken is for CUDA: on a CPU, give the step its t");
  return plan(tensors, step);
}

Stepper::Plan Stepper::plan_with_a_norm(std::span<const Buffers> tensors, const Step& step) {
  const Plan made = plan_on_the_host(tensors, step);
  if (made.recipe.branches.body != Body::adagrad_scalar)
    throw InputError(rule().dialect + " takes no norm");
  return made;
}

void Stepper::update_all(const Plan& plan) {
  share_out(list().operands(), kPiece, threads_,
            [&](const Operands& tensor, std::size_t begin, std::size_t end, std::size_t /*piece*/) {
              if (tensor.format == Format::float64) {
                update(*target_, plan.float64, plan.recipe.t, tensor, begin, end);
              } else {
                update(*target_, plan.float32, plan.recipe.t, tensor, begin, end);
              }
            });
}

void Stepper::sum_each_tensor(const Plan& plan) {
  const std::span<const Operands> tensors = list().operands();
  block_sums_.resize(count_pieces(tensors, kNormBlock));
  tensor_sums_.resize(tensors.size());
  share_out(tensors, kNormBlock, threads_,
            [&](const Operands& tensor, std::size_t begin, std::size_t end, std::size_t block) {
              for (; begin < end; begin += kNormBlock, ++block) {
                const std::size_t last = std::min(begin + kNormBlock, end);
                block_sums_[block] =
                    tensor.format == Format::float64
                        ? sum_of_squares(*target_, plan.float64, tensor, begin, last)
                        : sum_of_squares(*target_, plan.float32, tensor, begin, last);
              }
            });
  const double* blocks = block_sums_.data();
  for (std::size_t j = 0; j < tensors.size(); ++j) {
    const std::size_t count = fast::count_pieces(tensors[j].size, kNormBlock);
    tensor_sums_[j] = add_in_order(blocks, count);
    blocks += count;
  }
}

void Stepper::add_norms(const Plan& plan, std::span<const double> squared_norms) {
  const std::span<const Operands> tensors = list().operands();
  for (std::size_t j = 0; j < tensors.size(); ++j)
    add_to_v(tensors[j], squared_norms[j], plan.recipe.branches.stochastic_state, plan.recipe.t);
}

std::unique_ptr<Subject> make_subject(const Execution& execution) {
  return make_kernel_subject(std::string("cpu/") + find_target(execution.target).name,
                             [execution](const Rule& rule, auto tensors, const Step& step) {
                               Stepper(rule, 0, execution).step(tensors, step);
                             });
}

}  // namespace truestep::fast::cpu
