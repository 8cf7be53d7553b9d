// Counts every malloc in the process, OpenMP's included, while steppers step. It needs glibc.

#include <atomic>
#include <iostream>

#include "fast/cases.h"
#include "fast/held.h"
#include "truestep/fast/cpu/step.h"
#include "truestep/fast/cuda/step.h"
#include "truestep/fast/truestep_kernels.h"
#include "truestep/rules/rule_string.h"

namespace {
std::atomic<long> allocations = 0;
}

// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" void* __libc_malloc(std::size_t size);

extern "C" void* malloc(std::size_t size) noexcept {
  ++allocations;
  return __libc_malloc(size);
}

namespace truestep::testing {
namespace {

/// The allocations of the steps after the first. Their settings and their lists keep changing.
template <class Step>
long count_allocations(std::vector<fast::Buffers> list, const Step& step) {
  step(list, 1);
  const long before = allocations;
  for (std::int64_t t = 2; t < 6; ++t) {
    std::swap(list[0], list[t % 2]);
    step(list, t);
  }
  return allocations - before;
}

long count_in_cpp(const Rule& rule, Format format) {
  fast::cpu::Stepper cpu(rule, 0, {.threads = 2});
  fast::cuda::Stepper cuda(rule, 0, [](auto&&...) {});
  Held small(cpu, noise_of(5, 1), noise_of(5, 2), format);
  Held large(cpu, noise_of(40'000, 1), noise_of(40'000, 2), format);
  const std::vector list{small.buffers(), large.buffers()};
  std::vector<std::byte> workspace(cuda.workspace_bytes(list));
  return count_allocations(list, [&](const auto& tensors, std::int64_t t) {
    cpu.set(Setting::lr, 0.01 * static_cast<double>(t));
    cpu.step(tensors, {t, 2});
    cuda.step(tensors, {t, 2}, {nullptr, workspace.data(), workspace.size()});
  });
}

long count_in_c() {
  truestep_stepper* stepper = nullptr;
  int codes = truestep_cpu_stepper("torch.sgd", 0, 0, &stepper);
  float x = 1;
  float g = 1;
  const truestep_buffers tensor{{&x, 1, TRUESTEP_FLOAT32}, {&g, 1, TRUESTEP_FLOAT32}};
  const long count = count_allocations({{}, {}}, [&](const auto& /*tensors*/, std::int64_t t) {
    const truestep_step step{t, 1};
    codes |= truestep_set(stepper, "weight_decay", 0.1);
    codes |= truestep_cpu_step(stepper, &tensor, 1, &step);
  });
  truestep_free_stepper(stepper);
  if (codes != TRUESTEP_OK) throw std::runtime_error(truestep_last_error());
  return count;
}

}  // namespace
}  // namespace truestep::testing

int main() try {
  using namespace truestep;
  long count = testing::count_in_c();
  for (const std::string& rule : testing::kernel_rules()) {
    for (const Format format : {Format::float64, Format::float16})
      count += testing::count_in_cpp(parse_rule(rule + " rounding=stochastic"), format);
  }
  std::cout << count << " of " << allocations << " allocations were in steps\n";
  return count == 0 && allocations > 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
