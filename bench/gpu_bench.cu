// Each kernel on a real device, beside a device-to-device copy that moves as many bytes. They take
// turns, and the medians are reported.
//
// With --once, each case of one tensor is named and takes one step, for a profiler to record.

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

#include "fast/device_memory.h"
#include "truestep/fast/cuda/step.h"
#include "truestep/fast/noise.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/state.h"

namespace truestep::bench {
namespace {

using testing::require;

constexpr int kRounds = 11;
constexpr int kStepsInARound = 10;
constexpr std::size_t kLarge = std::size_t{32} << 20;

enum class Data : std::uint8_t {
  dense,
  zero_gradient,  ///< as in the unused rows of an embedding; roots and quotients of 0 are slow
                  ///< paths
  misaligned_gradient,  ///< as views of DDP's buckets can be
};

struct Case {
  std::string rule;
  Format format;
  Data data = Data::dense;
  std::size_t tensors = 1, size = kLarge;

  [[nodiscard]] std::string name() const {
    const std::string list = ", " + std::to_string(tensors) + " x " + std::to_string(size);
    return "`" + rule + "` | " + to_string(format) + (tensors > 1 ? list : "") +
           (data == Data::zero_gradient         ? ", zero gradient"
            : data == Data::misaligned_gradient ? ", misaligned gradient"
                                                : "");
  }
};

std::vector<Case> cases() {
  using enum Format;
  const std::string noisy = " rounding=stochastic";
  const std::string adamw = "torch.adamw";
  std::vector<Case> all{
      {adamw, float64}, {adamw, float32}, {adamw + " state=bfloat16" + noisy, float32}};
  for (const Format format : {bfloat16, float16}) {
    const std::string nearest = " rounding=nearest state=";
    for (const std::string& profile :
         {nearest + to_string(format), " state=" + to_string(format) + noisy, nearest + "float32",
          " state=float32" + noisy, std::string(" state=float32 master=float32")})
      all.push_back({adamw + profile, format});
  }
  for (const std::string rule :
       {"torch.adamw amsgrad=true", "paper.adamix lr=1e-3", "paper.adamix lr=1e-3 gamma=0.37",
        "torch.sgd momentum=0.9", "torch.rmsprop", "keras.lion", "paper.adagrad-scalar lr=1e-3"}) {
    all.push_back({rule, float32});
    all.push_back({rule + noisy, bfloat16});
  }
  for (const Data data : {Data::zero_gradient, Data::misaligned_gradient}) {
    all.push_back({adamw, float32, data});
    all.push_back({adamw + noisy, bfloat16, data});
  }
  all.push_back({adamw, float32, Data::dense, 400, 1024});
  return all;
}

/// Normal values with this standard deviation, by the method of Box and Muller.
__global__ void draw(fast::Array array, float deviation, std::uint64_t seed) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= array.size) return;
  const std::uint64_t bits = fast::scrambled(fast::scrambled(seed) + i);
  const float radius = sqrtf(-2 * logf(((bits >> 40) + 1) * 0x1p-24F));
  const float x = deviation * radius * cospif((bits & 0xffffff) * 0x1p-23F);
  if (array.format == Format::float64) static_cast<double*>(array.data)[i] = x;
  if (array.format == Format::float32) static_cast<float*>(array.data)[i] = x;
  if (array.format == Format::bfloat16) static_cast<__nv_bfloat16*>(array.data)[i] = x;
  if (array.format == Format::float16) static_cast<__half*>(array.data)[i] = x;
}

/// Weights near 0.02 and gradients near 0.01, with the state that the steps themselves leave.
class Model {
 public:
  explicit Model(const Case& c) : stepper_(parse_rule(c.rule)), tensors_(c.tensors) {
    const Rule& rule = stepper_.rule();
    for (fast::Buffers& b : tensors_) {
      const fast::Array grad = take(c.size, c.format, c.data == Data::zero_gradient ? 0 : 0.01F,
                                    c.data == Data::misaligned_gradient ? 1 : 0);
      b.grad = {grad.data, grad.size, grad.format};
      b.param = take(c.size, c.format, 0.02F);
      if (rule.profile.master) b.master = take(c.size, Format::float32, 0.02F);
      // The gradient is read, once more for a norm. Under a master the parameter is only written.
      const bool takes_a_norm = is_scalar(rule.axes, Slot::v);
      moved_bytes += (takes_a_norm ? 2 : 1) * bytes_of(grad) + 2 * bytes_of(b.master) +
                     (rule.profile.master ? 1 : 2) * bytes_of(b.param);
      for (const Slot slot : kElementSlots) {
        if (const auto format = stepper_.state_format(slot, c.format))
          b.state(slot) = take(is_scalar(rule.axes, slot) ? 1 : c.size, *format, 0);
        moved_bytes += 2 * bytes_of(b.state(slot));
      }
    }
    const std::size_t bytes = stepper_.workspace_bytes(tensors_);
    queue_ = {nullptr, memory_.emplace_back(testing::zeroed_on_device(bytes)).get(), bytes};
  }

  void step() { stepper_.step(tensors_, {++t_}, queue_); }

  std::size_t moved_bytes = 0;  ///< read and written, in a step

 private:
  static std::size_t bytes_of(const fast::Array& array) {
    return array.size * info(array.format).bytes;
  }

  fast::Array take(std::size_t size, Format format, float deviation, std::size_t offset = 0) {
    const std::size_t width = info(format).bytes;
    memory_.push_back(testing::zeroed_on_device((offset + size) * width));
    const fast::Array array{memory_.back().get() + offset * width, size, format};
    if (deviation != 0) draw<<<size / 256 + 1, 256>>>(array, deviation, memory_.size());
    return array;
  }

  fast::cuda::Stepper stepper_;
  std::vector<fast::Buffers> tensors_;
  std::vector<testing::DeviceBytes> memory_;
  fast::cuda::Queue queue_;
  std::int64_t t_ = 0;
};

/// Of one call, among several that are queued together.
template <class Work>
float microseconds(const Work& work) {
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  require(cudaEventCreate(&start));
  require(cudaEventCreate(&stop));
  work();
  require(cudaEventRecord(start));
  for (int step = 0; step < kStepsInARound; ++step) work();
  require(cudaEventRecord(stop));
  require(cudaEventSynchronize(stop));
  require(cudaGetLastError());
  float milliseconds = 0;
  require(cudaEventElapsedTime(&milliseconds, start, stop));
  require(cudaEventDestroy(start));
  require(cudaEventDestroy(stop));
  return 1000 * milliseconds / kStepsInARound;
}

float median(std::vector<float> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

void measure(const Case& c) {
  Model model(c);
  const std::size_t half = model.moved_bytes / 2;
  const testing::DeviceBytes from = testing::zeroed_on_device(half);
  const testing::DeviceBytes to = testing::zeroed_on_device(half);
  draw<<<half / 4 / 256 + 1, 256>>>({from.get(), half / 4, Format::float32}, 1, 0);

  std::vector<float> times, ratios;
  for (int round = 0; round < kRounds; ++round) {
    const float copying = microseconds(
        [&] { require(cudaMemcpyAsync(to.get(), from.get(), half, cudaMemcpyDeviceToDevice)); });
    times.push_back(microseconds([&] { model.step(); }));
    ratios.push_back(copying / times.back());
  }
  std::printf("| %s | %.1f | %.0f | %.0f%% |\n", c.name().c_str(), median(times),
              model.moved_bytes / median(times) / 1000, 100 * median(ratios));
}

void step_once(const Case& c) {
  if (c.tensors > 1) return;
  std::printf("case %zu %s\n", c.size, c.name().c_str());
  Model(c).step();
}

}  // namespace
}  // namespace truestep::bench

int main(int argc, char** argv) try {
  using namespace truestep;
  const bool once = argc == 2 && std::string(argv[1]) == "--once";
  if (argc > 1 && !once) throw std::runtime_error("usage: gpu_bench [--once]");
  if (!testing::has_a_device()) return 0;
  if (!once)
    std::puts(
        "\n| Rule | Parameters | Microseconds | GB/s | Of a copy's speed |\n|---|---|---|---|---|");
  for (const bench::Case& c : bench::cases()) once ? bench::step_once(c) : bench::measure(c);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
