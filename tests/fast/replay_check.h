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

}  // namespace truestep::testing
