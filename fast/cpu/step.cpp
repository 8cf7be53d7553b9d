#include "truestep/fast/cpu/step.h"

#include <omp.h>

#include <algorithm>
#include <numeric>

#include "truestep/fast/cpu/targets.h"
#include "truestep/fast/kernel_subject.h"
#include "truestep/rules/float_environment.h"
#include "truestep/rules/text.h"

namespace truestep::fast::cpu {
namespace {

// Threads share out whole blocks, and a norm adds its blocks in order. So no sum depends on how
// many threads there are.
constexpr std::size_t kBlock = 16384;

const Target& find_target(const std::string& name) {
  for (const Target& target : supported_targets()) {
    if (name.empty() || name == target.name) return target;
  }
  throw Unsupported("this machine has no target " + quote(name) + "; it has " +
                    join(targets(), ", "));
}

template <class T>
void require_arrays(Body body, std::span<const Buffers<T>> tensors) {
  for (std::size_t j = 0; j < tensors.size(); ++j) {
    const Buffers<T>& b = tensors[j];
    const auto require = [&](bool needed, const T* array, const char* name) {
      if (!needed || array != nullptr) return;
      throw InputError("tensor " + std::to_string(j) + " has no " + name + " array");
    };
    const bool filled = b.size > 0;
    require(filled, b.param, "param");
    require(filled, b.grad, "grad");
    require(filled && has_m(body), b.m, "m");
    require((filled && has_v(body)) || body == Body::adagrad_scalar, b.v, "v");
    require(filled && has_vmax(body), b.vmax, "vmax");
  }
}

std::size_t blocks_in(std::size_t size) { return (size + kBlock - 1) / kBlock; }

template <class T>
std::size_t count_blocks(std::span<const Buffers<T>> tensors) {
  std::size_t blocks = 0;
  for (const Buffers<T>& b : tensors) blocks += blocks_in(b.size);
  return blocks;
}

/// Calls visit(tensor, begin, end, block number) for each block. A thread takes a run of them.
template <class T, class Visit>
void for_each_block(std::span<const Buffers<T>> tensors, int threads, const Visit& visit) {
  const std::size_t blocks = count_blocks(tensors);
#pragma omp parallel num_threads(threads > 0 ? threads : omp_get_max_threads()) if (blocks > 1)
  {
    const DefaultFloatEnvironment environment;
    const std::size_t team = omp_get_num_threads();
    const std::size_t rank = omp_get_thread_num();
    const std::size_t first = blocks * rank / team;
    const std::size_t last = blocks * (rank + 1) / team;
    std::size_t before = 0;
    for (const Buffers<T>& b : tensors) {
      const std::size_t after = before + blocks_in(b.size);
      for (std::size_t block = std::max(first, before); block < std::min(last, after); ++block) {
        const std::size_t begin = (block - before) * kBlock;
        visit(b, begin, std::min(begin + kBlock, b.size), block);
      }
      before = after;
    }
  }
}

/// The reduce phase: v += |g|^2.
template <class T>
void accumulate_norms(const Loops<T>& loops, NormScope scope, std::span<const Buffers<T>> tensors,
                      int threads) {
  std::vector<double> sums(count_blocks(tensors));
  for_each_block(tensors, threads,
                 [&](const Buffers<T>& b, std::size_t begin, std::size_t end, std::size_t block) {
                   sums[block] = loops.sum_of_squares(b.grad + begin, end - begin);
                 });
  const DefaultFloatEnvironment environment;
  const double global = std::accumulate(sums.begin(), sums.end(), 0.0);
  const double* own = sums.data();
  for (const Buffers<T>& b : tensors) {
    const double* const next = own + blocks_in(b.size);
    const double norm2 = scope == NormScope::global ? global : std::accumulate(own, next, 0.0);
    *b.v = static_cast<T>(round_to(kFormatOf<T>, *b.v + norm2));
    own = next;
  }
}

template <class T>
void run(const Loops<T>& loops, const Rule& rule, const Settings& settings, std::int64_t t,
         std::span<const Buffers<T>> tensors, int threads) {
  const StepPlan<T> plan = plan_step<T>(rule, settings, t);
  require_arrays(plan.body, tensors);
  if (plan.body == Body::adagrad_scalar) accumulate_norms(loops, rule.norm_scope, tensors, threads);
  for_each_block(tensors, threads,
                 [&](const Buffers<T>& b, std::size_t begin, std::size_t end,
                     std::size_t /*block*/) { loops.update(plan, b, begin, end); });
}

}  // namespace

std::vector<std::string> targets() {
  std::vector<std::string> names;
  for (const Target& target : supported_targets()) names.emplace_back(target.name);
  return names;
}

void step(const Rule& rule, const Settings& settings, std::int64_t t,
          std::span<const Buffers<float>> tensors, const Execution& execution) {
  run(find_target(execution.target).float32, rule, settings, t, tensors, execution.threads);
}

void step(const Rule& rule, const Settings& settings, std::int64_t t,
          std::span<const Buffers<double>> tensors, const Execution& execution) {
  run(find_target(execution.target).float64, rule, settings, t, tensors, execution.threads);
}

std::unique_ptr<Subject> make_subject(const Execution& execution) {
  const auto stepper = [execution](const Rule& rule, const Settings& settings, std::int64_t t,
                                   auto tensors) { step(rule, settings, t, tensors, execution); };
  return make_kernel_subject(std::string("cpu/") + find_target(execution.target).name, stepper,
                             stepper);
}

}  // namespace truestep::fast::cpu
