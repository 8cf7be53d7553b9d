#include <gmock/gmock.h>

#include "fast/held.h"
#include "truestep/fast/cpu/step.h"
#include "truestep/fast/cuda/emulated.h"
#include "truestep/fast/cuda/step.h"
#include "truestep/fast/truestep_kernels.h"
#include "truestep/oracle/subjects/truestep_subject.h"  // the two C headers go together
#include "truestep/rules/rule_string.h"

namespace truestep::testing {
namespace {

using Handle = std::unique_ptr<truestep_stepper, decltype(&truestep_free_stepper)>;

Handle cpu_handle(const char* rule) {
  truestep_stepper* made = nullptr;
  EXPECT_EQ(truestep_cpu_stepper(rule, 9, 0, &made), TRUESTEP_OK) << truestep_last_error();
  return {made, truestep_free_stepper};
}

truestep_buffers in_c(const fast::Buffers& b) {
  const auto of = [](const auto& array) {
    return truestep_buffer{const_cast<void*>(array.data), array.size,
                           array.is_given() ? 1 << static_cast<int>(array.format) : 0};
  };
  return {of(b.param),  of(b.grad), of(b.m),      of(b.v), of(b.vmax),
          of(b.buffer), of(b.mean), of(b.master), b.id};
}

TEST(CApi, GivesTheBitsOfTheCppStepper) {
  for (const char* rule : {"torch.adamw amsgrad=true rounding=stochastic master=float32",
                           "torch.rmsprop centered=true momentum=0.5 master=float32",
                           "torch.sgd momentum=0.5 dampening=0.5 master=float32"}) {
    fast::cpu::Stepper stepper(parse_rule(rule), 9);
    const Handle handle = cpu_handle(rule);
    std::vector held(2, Held(stepper, noise_of(99, 1), noise_of(99, 2), Format::bfloat16));
    std::vector masters(2, fast::HostArray(noise_of(99, 1), Format::float32));
    std::array both{held[0].buffers(), held[1].buffers()};
    for (std::size_t k = 0; k < 2; ++k) {
      both[k].master = masters[k].array();
      both[k].id = 3;
    }
    const truestep_buffers tensor = in_c(both[1]);
    stepper.set(Setting::lr, 0.25);
    stepper.step({both.data(), 1}, {4, 8, false, true});
    ASSERT_EQ(truestep_set(handle.get(), "lr", 0.25), TRUESTEP_OK);
    for (const truestep_step step : {truestep_step{4, 8, 1, 1}, truestep_step{4, 8, 0, 1}})
      ASSERT_EQ(truestep_cpu_step(handle.get(), &tensor, 1, &step), TRUESTEP_OK);
    EXPECT_EQ(held[0].values(), held[1].values()) << rule;
    EXPECT_EQ(masters[0].values(), masters[1].values()) << rule;
  }
}

void refused(int code, const char* words) {
  EXPECT_EQ(code, TRUESTEP_BAD_INPUT) << words;
  EXPECT_THAT(truestep_last_error(), ::testing::HasSubstr(words));
}

TEST(CApi, NamesTheCauseOfEachRefusal) {
  const Handle handle = cpu_handle("paper.sgd lr=1");
  truestep_stepper* made = handle.get();
  refused(truestep_cpu_stepper("torch.adma", 0, 0, &made), "did you mean");
  EXPECT_EQ(made, nullptr);
  refused(truestep_cpu_stepper(nullptr, 0, 0, &made), "the rule is NULL");
  refused(truestep_cpu_stepper("torch.adam", 0, -1, &made), "threads");
  refused(truestep_cpu_stepper("torch.adam", 0, 0, nullptr), "is NULL");
  refused(truestep_set(handle.get(), "rl", 1), "did you mean lr");
  refused(truestep_set(handle.get(), "lr", -1), "out of range");
  refused(truestep_set(nullptr, "lr", 1), "the stepper is NULL");

  float x = 1;
  float g = 1;
  truestep_buffers tensor{{&x, 1, TRUESTEP_FLOAT32}, {&g, 1, TRUESTEP_FLOAT32}};
  const truestep_step first{1, 1};
  const truestep_step zeroed{};
  const truestep_queue queue{};
  refused(truestep_cpu_step(handle.get(), nullptr, 1, &first), "tensors is NULL");
  refused(truestep_cpu_step(handle.get(), &tensor, 1, nullptr), "the step is NULL");
  refused(truestep_cpu_step(handle.get(), &tensor, 1, &zeroed), "numbered from 1");
  refused(truestep_cuda_step(handle.get(), &tensor, 1, &first, &queue), "truestep_cuda_stepper");
  tensor.grad.dtype = 3;
  refused(truestep_cpu_step(handle.get(), &tensor, 1, &first), "the dtype 3");
  EXPECT_EQ(x, 1);
  EXPECT_EQ(truestep_cpu_step(handle.get(), nullptr, 0, &first), TRUESTEP_OK);
}

// A refusal comes before any launch, so this needs no device.
TEST(CApi, PassesOnEachPartOfACudaQueue) {
  truestep_stepper* made = nullptr;
  if (const int code = truestep_cuda_stepper("paper.adagrad-scalar lr=1", 0, &made))
    return refused(code, "built without CUDA");
  const Handle handle(made, truestep_free_stepper);
  fast::cuda::Stepper stepper(parse_rule("paper.adagrad-scalar"), 0, fast::cuda::emulator());
  Held held(stepper, {1, 2}, {3, 4}, Format::float64);
  const fast::Buffers b = held.buffers();
  const truestep_buffers tensor = in_c(b);
  std::size_t bytes = 0;
  ASSERT_EQ(truestep_cuda_workspace(made, &tensor, 1, &bytes), TRUESTEP_OK);
  EXPECT_EQ(bytes, stepper.workspace_bytes({&b, 1}));

  std::vector<std::byte> memory(bytes);
  const truestep_step first{1, 1};
  const auto step = [&](truestep_queue queue, std::size_t size) {
    queue.workspace = memory.data();
    queue.workspace_bytes = size;
    return truestep_cuda_step(made, &tensor, 1, &first, &queue);
  };
  const auto* const taken = static_cast<float*>(b.param.data);
  refused(step({}, bytes - 1), "needs a workspace");
  refused(step({.steps_taken = static_cast<std::int64_t*>(b.param.data)}, bytes), "steps_taken");
  refused(step({.lr = taken}, bytes), "lr overlaps");
  refused(step({.grad_scale = taken}, bytes), "grad_scale overlaps");
  refused(step({.skip = taken}, bytes), "skip overlaps");
}

}  // namespace
}  // namespace truestep::testing
