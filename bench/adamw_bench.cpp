// An AdamW step and its check, each as a ratio to a loop that only moves the step's bytes.
// The three take turns, so that each ratio compares neighbours in time; the medians are reported.

#include <benchmark/benchmark.h>
#include <omp.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>

#include "truestep/fast/cpu/step.h"
#include "truestep/oracle/check.h"
#include "workload.h"

namespace truestep::bench {
namespace {

constexpr std::size_t kElements = std::size_t{32} << 20;
constexpr int kRounds = 21;

/// Reads four arrays and writes three. The compiler cannot see that `zero` changes nothing.
void move_bytes(const fast::Buffers<float>& b, int threads) {
  float zero = 0;
  benchmark::DoNotOptimize(zero);
  float* const param = b.param;
  float* const m = b.m;
  float* const v = b.v;
  const float* const grad = b.grad;
#pragma omp parallel for simd schedule(static) num_threads(threads) firstprivate(zero)
  for (std::size_t i = 0; i < kElements; ++i) {
    const float nothing = zero * grad[i];
    param[i] += nothing;
    m[i] += nothing;
    v[i] += nothing;
  }
}

template <class Work>
double ns_per_element(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  const std::chrono::duration<double, std::nano> elapsed = std::chrono::steady_clock::now() - start;
  return elapsed.count() / kElements;
}

void adamw_32m(benchmark::State& state) {
  const auto threads = static_cast<int>(state.range(0));
  const auto path = std::filesystem::temp_directory_path() /
                    ("truestep-bench-" + std::to_string(::getpid()) + ".safetensors");
  write_trace(path, {{"weight", {kElements}}}, 1);
  const io::Arrays trace = io::read_arrays(path);
  std::filesystem::remove(path);

  Workload work(kElements);
  const fast::Buffers<float> buffers = work.buffers();
  oracle::CheckOptions options;
  options.threads = threads;
  std::map<std::string, std::vector<double>> samples;
  std::int64_t t = 0;
  while (state.KeepRunning()) {
    const auto move = [&] { move_bytes(buffers, threads); };
    const auto step = [&] {
      fast::cpu::step(adamw(), adamw().settings, ++t, {&buffers, 1}, {.threads = threads});
    };
    move();  // wakes the threads, and leaves the cache as each of the two leaves it for the other
    const double moving = ns_per_element(move);
    const double stepping = ns_per_element(step);
    oracle::Report report;
    const double checking = ns_per_element([&] { report = check(trace, adamw(), options); });
    if (report.verdict != oracle::Verdict::pass || report.checked != kElements) {
      state.SkipWithError("the kernel's own trace did not pass");
      return;
    }
    samples["move_ns"].push_back(moving);
    samples["kernel_ns"].push_back(stepping);
    samples["check_ns"].push_back(checking);
    samples["kernel/move"].push_back(stepping / moving);
    samples["check/move"].push_back(checking / moving);
  }
  for (auto& [name, values] : samples) {
    std::ranges::sort(values);
    state.counters[name] = values[values.size() / 2];
  }
  state.SetLabel(fast::cpu::targets().front());
}

void one_and_all_threads(benchmark::internal::Benchmark* run) {
  run->ArgName("threads")->Arg(1);
  if (omp_get_max_threads() > 1) run->Arg(omp_get_max_threads());
}

BENCHMARK(adamw_32m)
    ->Apply(one_and_all_threads)
    ->Iterations(kRounds)
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace truestep::bench
