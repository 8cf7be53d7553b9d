#include "workload.h"

#include "truestep/fast/cpu/step.h"
#include "truestep/io/safetensors.h"
#include "truestep/rules/rule_string.h"

namespace truestep::bench {

const Rule& adamw() {
  static const Rule rule = parse_rule("torch.adamw lr=1e-3");
  return rule;
}

Workload::Workload(std::size_t size) : param(size), grad(size), m(size), v(size) {
  fill(param, 0.02F);
  draw_gradients();
}

fast::Buffers Workload::buffers() { return {param, grad, m, v}; }

void Workload::draw_gradients() { fill(grad, 0.001F); }

void Workload::fill(std::vector<float>& values, float scale) {
  for (float& value : values) {
    random_ = random_ * 6364136223846793005U + 1442695040888963407U;  // Knuth's generator
    value = scale * (static_cast<float>(random_ >> 32) * 0x1p-31F - 1);
  }
}

void write_trace(const std::filesystem::path& path, const std::vector<NamedSize>& tensors,
                 std::size_t steps) {
  io::Arrays trace{.metadata = {{"rule", to_string(adamw())}}};
  for (const auto& [name, shape] : tensors) {
    Workload work(io::count_elements(shape));
    std::vector<std::byte> params;
    std::vector<std::byte> grads;
    const auto append = [](std::vector<std::byte>& to, const std::vector<float>& row) {
      const auto bytes = std::as_bytes(std::span(row));
      to.insert(to.end(), bytes.begin(), bytes.end());
    };
    append(params, work.param);
    for (std::size_t t = 1; t <= steps; ++t) {
      work.draw_gradients();
      fast::cpu::Stepper(adamw()).step(std::array{work.buffers()}, {static_cast<std::int64_t>(t)});
      append(grads, work.grad);
      append(params, work.param);
    }
    const auto stacked = [](io::Shape extents, std::size_t rows, std::vector<std::byte> bytes) {
      extents.insert(extents.begin(), rows);
      return io::Array(extents, io::ElementType::of(Format::float32),
                       io::in_memory(std::move(bytes)));
    };
    trace.by_name[name + "/param"] = stacked(shape, steps + 1, std::move(params));
    trace.by_name[name + "/grad"] = stacked(shape, steps, std::move(grads));
  }
  io::write_safetensors(path, trace);
}

}  // namespace truestep::bench
