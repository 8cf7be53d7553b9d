#pragma once

#include <gtest/gtest.h>

#include <cstring>

#include "fast/device_scalars.h"
#include "truestep/fast/cpu/step.h"

namespace truestep::testing {

/// Makes a launcher that may touch these arrays and these other bytes, and nothing else.
using LauncherFor = std::function<fast::cuda::Launcher(std::span<const fast::Buffers>,
                                                       const std::vector<std::span<std::byte>>&)>;

/// Captures one step's launches, replays them, and compares with the CPU.
inline void expect_replays_to_match_the_cpu(const LauncherFor& launcher_for) {
  using namespace fast::cuda;
  for (const std::string& rule : replayed_rules()) {
    std::vector<std::tuple<Kernel, Grid, Arguments>> graph;
    Stepper capturing(parse_rule(rule), 5, [&](Kernel kernel, Grid grid, auto& arguments, auto*) {
      graph.emplace_back(kernel, grid, arguments);
    });
    const Held start(capturing, noise_of(77, 1), noise_of(77, 2));
    Held held = start;
    const std::array tensors{held.buffers()};
    std::vector<std::byte> workspace(capturing.workspace_bytes(tensors));
    DeviceScalars scalars;
    capturing.step(tensors, {}, {nullptr, workspace.data(), workspace.size()},
                   DeviceScalars::at(&scalars));

    const Launcher launch =
        launcher_for(tensors, {workspace, std::as_writable_bytes(std::span(&scalars, 1))});
    const auto replayed = [&] {
      for (const auto& [kernel, grid, arguments] : graph) launch(kernel, grid, arguments, nullptr);
      Outcome outcome{};
      std::memcpy(&outcome, workspace.data(), sizeof outcome);
      return outcome;
    };
    for (const Replay& replay : replays()) {
      scalars = {scalars.steps_taken, replay.lr, replay.grad_scale, replay.skip};
      EXPECT_EQ(replayed(), replay.outcome) << rule << " at lr " << replay.lr;
    }
    EXPECT_EQ(scalars.steps_taken, 3);
    scalars = {-1, 1};
    EXPECT_EQ(replayed(), Outcome::refused);

    fast::cpu::Stepper cpu(parse_rule(rule), 5);
    EXPECT_EQ(held.values(),
              replayed_by_the_host(cpu, start, [&](auto list, auto step) { cpu.step(list, step); }))
        << rule;
  }
}

/// Tensors of two formats, at different counts. One is empty, and one has a count that cannot be.
inline void expect_own_counts_to_match_the_cpu(const LauncherFor& launcher_for) {
  using namespace fast::cuda;
  const Rule rule = parse_rule("torch.adamw rounding=stochastic");
  fast::cpu::Stepper cpu(rule, 5);
  std::vector<Held> held;
  std::vector<double> counts;
  for (std::size_t j = 0; j < 2 * kBatchSize + 9; ++j) {
    const Format format = j % 3 == 0 ? Format::float32 : Format::bfloat16;
    held.emplace_back(cpu, noise_of(j % 11, j), noise_of(j % 11, 1000 + j), format);
    counts.push_back(j == 4 ? 0.5 : static_cast<double>(j % 7));
  }
  std::vector<Held> expected = held;
  std::vector<double> expected_counts = counts;
  std::vector<fast::Buffers> tensors;
  for (std::size_t j = 0; j < held.size(); ++j) {
    fast::Buffers on_host = expected[j].buffers();
    tensors.push_back(held[j].buffers());
    tensors[j].id = on_host.id = j + 1;
    tensors[j].steps_taken = &counts[j];
    if (j != 4) cpu.step({&on_host, 1}, {static_cast<std::int64_t>(++expected_counts[j])});
  }
  std::vector workspace(Stepper(rule, 5, {}).workspace_bytes(tensors), std::byte{0xff});
  std::int32_t has_refused = 0;
  const Launcher launch =
      launcher_for(tensors, {workspace, std::as_writable_bytes(std::span(counts)),
                             std::as_writable_bytes(std::span(&has_refused, 1))});
  Stepper(rule, 5, launch)
      .step(tensors, {}, {nullptr, workspace.data(), workspace.size()},
            {.has_refused = &has_refused});
  EXPECT_EQ(has_refused, 1);
  EXPECT_EQ(counts, expected_counts);
  for (std::size_t j = 0; j < held.size(); ++j)
    EXPECT_EQ(held[j].values(), expected[j].values()) << j;
}

}  // namespace truestep::testing
