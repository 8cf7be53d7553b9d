// Writes three AdamW steps on tensors with the shapes of GPT-2's 124M parameters, with the state
// hidden: 3.5 GB.

#include <iostream>

#include "truestep/fast/cpu/step.h"
#include "truestep/io/safetensors.h"
#include "truestep/rules/rule_string.h"

namespace truestep::bench {
namespace {

constexpr std::int64_t kSteps = 3;

std::vector<std::pair<std::string, io::Shape>> gpt2_shapes() {
  constexpr std::size_t width = 768;
  std::vector<std::pair<std::string, io::Shape>> tensors{{"wte", {50257, width}},
                                                         {"wpe", {1024, width}}};
  const auto add_layer = [&](const std::string& name, const io::Shape& shape) {
    tensors.emplace_back(name + ".weight", shape);
    tensors.emplace_back(name + ".bias", io::Shape{shape.back()});
  };
  for (int block = 0; block < 12; ++block) {
    const std::string prefix = "h." + std::to_string(block);
    add_layer(prefix + ".ln_1", {width});
    add_layer(prefix + ".attn.c_attn", {width, 3 * width});
    add_layer(prefix + ".attn.c_proj", {width, width});
    add_layer(prefix + ".ln_2", {width});
    add_layer(prefix + ".mlp.c_fc", {width, 4 * width});
    add_layer(prefix + ".mlp.c_proj", {4 * width, width});
  }
  add_layer("ln_f", {width});
  return tensors;
}

/// Uniformly from -scale to scale.
void fill(std::vector<float>& values, float scale, std::uint64_t& random) {
  for (float& value : values) {
    random = random * 6364136223846793005U + 1442695040888963407U;  // Knuth's generator
    value = scale * (static_cast<float>(random >> 32) * 0x1p-31F - 1);
  }
}

void append(std::vector<std::byte>& rows, const std::vector<float>& row) {
  const auto bytes = std::as_bytes(std::span(row));
  rows.insert(rows.end(), bytes.begin(), bytes.end());
}

io::Array stacked(io::Shape shape, std::size_t count, std::vector<std::byte> rows) {
  shape.insert(shape.begin(), count);
  return {shape, io::ElementType::of(Format::float32), io::in_memory(std::move(rows))};
}

io::Arrays large_trace() {
  fast::cpu::Stepper stepper(parse_rule("torch.adamw lr=1e-3"));
  io::Arrays trace{.metadata = {{"rule", to_string(stepper.rule())}}};
  std::uint64_t random = 1;
  for (const auto& [name, shape] : gpt2_shapes()) {
    const std::size_t size = io::count_elements(shape);
    std::vector<float> param(size), grad(size), m(size), v(size);
    std::vector<std::byte> params, grads;
    fill(param, 0.02F, random);
    append(params, param);
    for (std::int64_t t = 1; t <= kSteps; ++t) {
      fill(grad, 0.001F, random);
      stepper.step(std::array{fast::Buffers{param, grad, m, v}}, {t});
      append(grads, grad);
      append(params, param);
    }
    trace.by_name[name + "/param"] = stacked(shape, kSteps + 1, std::move(params));
    trace.by_name[name + "/grad"] = stacked(shape, kSteps, std::move(grads));
  }
  return trace;
}

}  // namespace
}  // namespace truestep::bench

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: write_large_trace FILE.safetensors");
  truestep::io::write_safetensors(argv[1], truestep::bench::large_trace());
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
