// What a caller of cuda::Stepper sees, with the emulator for a device.

#include "fast/replay_check.h"
#include "support/errors.h"
#include "truestep/fast/cuda/emulated.h"

namespace truestep::testing {
namespace {

namespace cuda = fast::cuda;

TEST(EmulatedCuda, ACapturedStepReadsItsScalarsOnTheDevice) {
  expect_replays_to_match_the_cpu([](auto&&...) { return cuda::emulator(); });
}

TEST(EmulatedCuda, EachTensorCanCountItsOwnSteps) {
  expect_own_counts_to_match_the_cpu([](auto&&...) { return cuda::emulator(); });
}

TEST(EmulatedCuda, RefusesCountsThatAreSharedOrOnlyOnSomeTensors) {
  const auto never = [](auto&&...) { FAIL() << "launched"; };
  cuda::Stepper stepper(parse_rule("torch.adam"), 0, never);
  std::array held{Held(stepper, {1}, {2}), Held(stepper, {3}, {4})};
  std::array tensors{held[0].buffers(), held[1].buffers()};
  std::array<double, 2> counts{};
  std::vector<std::byte> memory(2 * sizeof(cuda::Prepared));
  const cuda::Queue queue{nullptr, memory.data(), memory.size()};
  const auto step = [&] { stepper.step(tensors, {}, queue); };
  tensors[1].steps_taken = &counts[1];
  EXPECT_TRUE(refuses(step, "all must, or none"));
  tensors[0].steps_taken = &counts[1];
  EXPECT_TRUE(refuses(step, "steps_taken of tensor 0 overlaps the steps_taken of tensor 1"));
  tensors[0].steps_taken = counts.data();
  std::int64_t shared = 0;
  EXPECT_TRUE(refuses([&] { stepper.step(tensors, {}, queue, {&shared}); }, "one or the other"));
  EXPECT_TRUE(refuses([&] { fast::cpu::Stepper(stepper.rule()).step(tensors, {}); }, "for CUDA"));
  stepper = cuda::Stepper(parse_rule("paper.adagrad-scalar lr=1"), 0, never);
  EXPECT_TRUE(refuses(step, "a rule with a norm"));
}

TEST(EmulatedCuda, AListOfMixedFormatsHasOneNormAndFewLaunches) {
  const Rule rule = parse_rule("paper.adagrad-scalar lr=0.5");
  auto* const stream = reinterpret_cast<CUstream_st*>(const_cast<Rule*>(&rule));
  std::vector<cuda::Kernel> launched;
  cuda::Stepper device(rule, 0, [&](cuda::Kernel kernel, auto grid, auto& arguments, auto* on) {
    EXPECT_EQ(on, stream);
    launched.push_back(kernel);
    cuda::emulator()(kernel, grid, arguments, on);
  });
  std::vector<Held> on_device;
  for (std::size_t j = 0; j < 100; ++j) {
    const std::size_t size = j == 50 ? 40'000 : j % 9;
    on_device.emplace_back(device, noise_of(size, j), noise_of(size, 100 + j), kFormats[j % 4]);
  }
  std::vector<Held> on_host = on_device;
  std::vector<fast::Buffers> device_list;
  std::vector<fast::Buffers> host_list;
  for (std::size_t j = 0; j < on_host.size(); ++j) {
    device_list.push_back(on_device[j].buffers());
    host_list.push_back(on_host[j].buffers());
  }
  std::vector<std::byte> workspace(device.workspace_bytes(device_list));
  device.step(device_list, {}, {stream, workspace.data(), workspace.size()});
  fast::cpu::Stepper(rule).step(host_list, {});
  for (std::size_t j = 0; j < on_host.size(); ++j)
    EXPECT_EQ(on_device[j].values(), on_host[j].values()) << j;
  EXPECT_EQ(std::ranges::count(launched, cuda::Kernel::update_float32), 3);  // one for each format
  EXPECT_EQ(std::ranges::count(launched, cuda::Kernel::update_float64), 1);
}

TEST(EmulatedCuda, IgnoresTheHostsValueOfAScalarThatIsOnTheDevice) {
  cuda::Stepper stepper(parse_rule("paper.sgd"), 0, cuda::emulator({1, 1}));
  Held held(stepper, {1}, {4});
  const std::array tensors{held.buffers()};
  std::vector<std::byte> memory(stepper.workspace_bytes(tensors));
  DeviceScalars scalars{.lr = 0.25, .grad_scale = 2};
  stepper.step(tensors, {.t = 0, .grad_scale = 0}, {nullptr, memory.data(), memory.size()},
               DeviceScalars::at(&scalars));
  EXPECT_EQ(held.param.values()[0], 0.5);
}

TEST(EmulatedCuda, RefusesBeforeItLaunches) {
  cuda::Stepper stepper(parse_rule("paper.adam"), 0, [](auto&&...) { FAIL() << "launched"; });
  Held held(stepper, {1, 2}, {3, 4});
  std::array tensors{held.buffers()};
  std::vector<std::byte> memory(2 * stepper.workspace_bytes(tensors));
  const cuda::Queue queue{nullptr, memory.data(), memory.size() / 2};
  const float lr = 1;
  const auto refused = [&](const cuda::Queue& on, const cuda::OnDevice& scalars,
                           const char* words) {
    EXPECT_TRUE(refuses([&] { stepper.step(tensors, {}, on, scalars); }, words)) << words;
  };
  refused(queue, {}, "no default learning rate");
  refused({}, {.lr = &lr}, "needs a workspace");
  refused({nullptr, memory.data(), queue.workspace_bytes - 1}, {.lr = &lr}, "needs a workspace");
  refused({nullptr, &memory[4], queue.workspace_bytes}, {.lr = &lr}, "not aligned");
  refused(queue, {.lr = static_cast<float*>(tensors[0].m.data)}, "lr overlaps the m of tensor 0");
  refused(queue, {.lr = reinterpret_cast<float*>(&memory[8])}, "lr overlaps the workspace");
  tensors[0].v = tensors[0].m;
  refused(queue, {.lr = &lr}, "overlaps");
}

}  // namespace
}  // namespace truestep::testing
