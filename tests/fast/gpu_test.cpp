// The kernels on a real device, bit for bit against the CPU's. A build without those takes the
// emulator, which other tests hold to them, and needs no library but the CUDA runtime.
//
//   gpu_test [PART [TEXT]]
//
// PART is bits, graphs or huge. TEXT keeps the sweep of rules and formats to the rules that have
// it.

#include "fast/device_memory.h"
#include "fast/device_scalars.h"
#include "fast/digest.h"
#include "truestep/fast/cpu/step.h"
#include "truestep/fast/cuda/emulated.h"
#include "truestep/fast/kernel_subject.h"

/// cuda_page.cmake makes this from docs/cuda.md.
void run_the_cuda_page(std::span<const truestep::fast::Buffers> tensors, std::int64_t t,
                       cudaStream_t stream, void*& workspace, std::int64_t* counter,
                       const float* lr, const float* scale, const float* found_inf);

namespace truestep::testing {
namespace {

namespace cuda = fast::cuda;

int comparisons = 0;
int failures = 0;

/// `difference` is empty if there is none.
void expect_none(const std::string& difference, const std::string& what) {
  ++comparisons;
  if (difference.empty()) return;
  ++failures;
  std::cout << "FAILED: " << what << ": " << difference << std::endl;
}

void expect(bool holds, const std::string& what) { expect_none(holds ? "" : "it is wrong", what); }

/// A list's arrays on the device, each as far from a multiple of 16 bytes as it is on the host.
class DeviceList {
 public:
  DeviceList(const cuda::Stepper& stepper, std::span<const fast::Buffers> host)
      : tensors(host.begin(), host.end()),
        workspace_(zeroed_on_device(stepper.workspace_bytes(host))) {
    queue = {nullptr, workspace_.get(), stepper.workspace_bytes(host)};
    require(cudaStreamCreateWithFlags(&queue.stream, cudaStreamNonBlocking));
    for (fast::Buffers& b : tensors) {
      move_over(b.grad);
      for (fast::Array* array : {&b.param, &b.master, &b.m, &b.v, &b.vmax, &b.buffer, &b.mean})
        move_over(*array);
    }
  }
  ~DeviceList() { cudaStreamDestroy(queue.stream); }
  DeviceList(const DeviceList&) = delete;
  DeviceList& operator=(const DeviceList&) = delete;

  void copy_back() const {
    require(cudaStreamSynchronize(queue.stream));
    for (const Copy& copy : copies_) copy_bytes(copy.host, copy.device, copy.bytes);
  }

  std::vector<fast::Buffers> tensors;
  cuda::Queue queue;

 private:
  struct Copy {
    DeviceBytes memory;
    void *host, *device;
    std::size_t bytes;
  };

  template <class Void>
  void move_over(fast::ArrayOf<Void>& array) {
    if (array.size == 0) return;
    const std::size_t bytes = array.size * info(array.format).bytes;
    const std::size_t offset = reinterpret_cast<std::uintptr_t>(array.data) % 16;
    DeviceBytes memory = zeroed_on_device(offset + bytes);
    void* const device = memory.get() + offset;
    copy_bytes(device, array.data, bytes);
    copies_.push_back({std::move(memory), const_cast<void*>(array.data), device, bytes});
    array.data = device;
  }

  std::vector<Copy> copies_;
  DeviceBytes workspace_;
};

void compare_every_rule_and_format(std::string_view only) {
  const auto gpu = fast::make_kernel_subject("gpu", [](const Rule& rule, auto host, auto& step) {
    cuda::Stepper stepper(rule);
    const DeviceList list(stepper, host);
    stepper.step(list.tensors, step, list.queue);
    list.copy_back();
  });
#if TRUESTEP_CPU
  const auto standard = fast::cpu::make_subject({.threads = 1});
#else
  const auto standard = cuda::make_emulated_subject();
#endif
  std::cout << "The expected bits are from " << standard->name() << '\n';
  const auto compare = [&](const std::string& rule, const Storage& storage, const Trial& trial) {
    if (rule.find(only) == std::string::npos) return;
    expect_none(first_difference(*gpu, *standard, rule, storage, trial),
                rule + " in " + storage.name());
  };
  std::uint64_t seed = 0;
  for (const std::string& rule : kernel_rules()) {
    for (const Storage& storage : kernel_storages()) {
      for (const bool wild : {false, true})
        compare(rule, storage, {{cuda::kChunk + 11, 0, 37}, wild, ++seed});
    }
  }
  Trial batches{{1'100'003}, false, 1};
  for (std::size_t j = 0; j < 2 * cuda::kBatchSize + 9; ++j) batches.sizes.push_back(j % 11);
  for (const char* rule : {"torch.adamw", "paper.adagrad-scalar lr=0.5"})
    compare(rule, {Format::float32, " state=bfloat16 rounding=stochastic"}, batches);
}

void replay_a_graph(const std::string& rule) {
  cuda::Stepper stepper(parse_rule(rule), 5);
  const Held start(stepper, noise_of(5000, 1), noise_of(5000, 2));
  Held held = start;
  const DeviceList list(stepper, std::array{held.buffers()});
  const DeviceBytes memory = zeroed_on_device(sizeof(DeviceScalars));
  auto* const on_device = reinterpret_cast<DeviceScalars*>(memory.get());

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  require(cudaStreamBeginCapture(list.queue.stream, cudaStreamCaptureModeGlobal));
  stepper.step(list.tensors, {}, list.queue, DeviceScalars::at(on_device));
  require(cudaStreamEndCapture(list.queue.stream, &graph));
  require(cudaGraphInstantiateWithFlags(&runnable, graph, 0));
  DeviceScalars scalars;
  for (const Replay& replay : replays()) {
    scalars = {scalars.steps_taken, replay.lr, replay.grad_scale, replay.skip};
    copy_bytes(on_device, &scalars, sizeof scalars);
    require(cudaGraphLaunch(runnable, list.queue.stream));
    require(cudaStreamSynchronize(list.queue.stream));
    cuda::Outcome outcome{};
    copy_bytes(&outcome, list.queue.workspace, sizeof outcome);
    copy_bytes(&scalars, on_device, sizeof scalars);
    expect(outcome == replay.outcome, "the outcome of a replay of " + rule);
  }
  require(cudaGraphExecDestroy(runnable));
  require(cudaGraphDestroy(graph));
  list.copy_back();

  cuda::Stepper emulated(parse_rule(rule), 5, cuda::emulator());
  std::vector<std::byte> workspace(list.queue.workspace_bytes);
  const auto step = [&](auto tensors, auto how) {
    emulated.step(tensors, how, {nullptr, workspace.data(), workspace.size()});
  };
  expect_none(first_difference(held.values(), replayed_by_the_host(emulated, start, step)),
              "a graph of " + rule);
}

/// The page takes one step with the host's scalars, and one with the device's.
void follow_the_manual() {
  cuda::Stepper emulated(parse_rule("torch.adamw lr=1e-3"), 0, cuda::emulator());
  Held expected(emulated, noise_of(99, 1), noise_of(99, 2));
  Held held = expected;
  const DeviceList list(emulated, std::array{held.buffers()});
  const DeviceScalars scalars{.steps_taken = 7, .lr = 0.25, .grad_scale = 1024};
  const DeviceBytes memory = zeroed_on_device(sizeof scalars);
  copy_bytes(memory.get(), &scalars, sizeof scalars);
  const cuda::OnDevice at = DeviceScalars::at(reinterpret_cast<DeviceScalars*>(memory.get()));
  void* allocated = nullptr;
  run_the_cuda_page(list.tensors, 3, list.queue.stream, allocated, at.steps_taken, at.lr,
                    at.grad_scale, at.skip);
  list.copy_back();
  require(cudaFree(allocated));

  const std::array tensors{expected.buffers()};
  std::vector<std::byte> workspace(emulated.workspace_bytes(tensors));
  const cuda::Queue queue{nullptr, workspace.data(), workspace.size()};
  emulated.step(tensors, {3}, queue);
  emulated.set(Setting::lr, scalars.lr);
  emulated.step(tensors, {scalars.steps_taken + 1, scalars.grad_scale}, queue);
  expect_none(first_difference(held.values(), expected.values()), "the code in docs/cuda.md");
}

/// From x = 0, one step of SGD at lr 1 gives -g.
void step_a_huge_tensor() {
  constexpr std::size_t size = (std::size_t{1} << 31) + 4099;
  std::size_t free = 0;
  std::size_t total = 0;
  require(cudaMemGetInfo(&free, &total));
  if (free < 5 * size) {
    std::cout << "Not run: a tensor of 2^31 elements needs 10 GiB\n";
    return;
  }
  const DeviceBytes param = zeroed_on_device(2 * size);
  const DeviceBytes grad = zeroed_on_device(2 * size);
  const DeviceBytes workspace = zeroed_on_device(sizeof(cuda::Prepared));
  require(cudaMemset(grad.get(), 0x3b, 2 * size));
  const fast::Buffers tensor{{param.get(), size, Format::bfloat16},
                             {grad.get(), size, Format::bfloat16}};
  cuda::Stepper(parse_rule("paper.sgd lr=1"))
      .step({&tensor, 1}, {}, {nullptr, workspace.get(), sizeof(cuda::Prepared)});
  std::vector<std::uint16_t> part(8192);
  for (const std::size_t first : {std::size_t{0}, size / 2, size - part.size()}) {
    copy_bytes(part.data(), param.get() + 2 * first, 2 * part.size());
    expect(std::ranges::count(part, 0xbb3b) == std::ssize(part), "a tensor of 2^31 elements");
  }
}

}  // namespace
}  // namespace truestep::testing

int main(int argc, char** argv) try {
  using namespace truestep::testing;
  const std::string part = argc > 1 ? argv[1] : "";
  if (argc > 3 || !(part.empty() || part == "bits" || part == "graphs" || part == "huge"))
    throw std::runtime_error("usage: gpu_test [bits [TEXT] | graphs | huge]");
  if (!has_a_device()) return kSkipped;
  if (part.empty() || part == "bits") compare_every_rule_and_format(argc > 2 ? argv[2] : "");
  if (part.empty() || part == "graphs") {
    for (const std::string& rule : replayed_rules()) replay_a_graph(rule);
    follow_the_manual();
  }
  if (part.empty() || part == "huge") step_a_huge_tensor();
  std::cout << failures << " of " << comparisons << " comparisons failed\n";
  return comparisons == 0 ? kSkipped : failures == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
