// Writes three AdamW steps on tensors with the shapes of GPT-2's 124M parameters: 3.5 GB.

#include <iostream>

#include "workload.h"

namespace {

std::vector<truestep::bench::NamedSize> gpt2_shapes() {
  constexpr std::size_t width = 768;
  std::vector<truestep::bench::NamedSize> tensors{{"wte", {50257, width}}, {"wpe", {1024, width}}};
  const auto add_layer = [&](const std::string& name, const std::vector<std::size_t>& shape) {
    tensors.push_back({name + ".weight", shape});
    tensors.push_back({name + ".bias", {shape.back()}});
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

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: write_large_trace FILE.safetensors");
  truestep::bench::write_trace(argv[1], gpt2_shapes(), 3);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
