// The host's half of a step: the checks, the workspace and the batches.

#include "truestep/fast/cuda/step.h"

#include <algorithm>

#include "truestep/fast/norm_order.h"
#include "truestep/rules/error.h"
#include "truestep/rules/float_environment.h"

namespace truestep::fast::cuda {
namespace {

Grid grid_of_blocks(std::size_t blocks) {
  constexpr std::size_t most_blocks = std::size_t{1} << 20;
  return {static_cast<unsigned>(std::clamp<std::size_t>(blocks, 1, most_blocks)), kThreads};
}

Grid grid_of_threads(std::size_t threads) {
  return grid_of_blocks(count_pieces(threads, kThreads));
}

std::size_t count_norm_blocks(std::span<const Buffers> tensors) {
  std::size_t blocks = 0;
  for (const Buffers& tensor : tensors) blocks += count_pieces(tensor.param.size, kNormBlock);
  return blocks;
}

bool is_aligned(const Operands& tensor) {
  std::uintptr_t bits = 0;
  for (const void* array :
       std::initializer_list<const void*>{tensor.param, tensor.grad, tensor.master, tensor.state[0],
                                          tensor.state[1], tensor.state[2]}) {
    bits |= reinterpret_cast<std::uintptr_t>(array);
  }
  return bits % 16 == 0;
}

void append(Arguments& arguments, const Operands& tensor, std::size_t piece) {
  arguments.entries[arguments.count++] = {tensor, arguments.end, is_aligned(tensor)};
  arguments.end += count_pieces(tensor.size, piece);
}

}  // namespace

Stepper::Stepper(Rule rule, std::uint64_t seed, Launcher launcher)
    : fast::Stepper(std::move(rule), seed), launch_(std::move(launcher)) {}

std::size_t Stepper::workspace_bytes(std::span<const Buffers> tensors) const {
  if (rule().axes.accumulator != Accumulator::norm)
    return sizeof(Prepared) * (count_their_own_steps(tensors) ? tensors.size() : 1);
  const std::size_t sums = (kNormGroups + 1) * count_norm_blocks(tensors) + tensors.size();
  return sizeof(Prepared) + sums * sizeof(double);
}

void Stepper::require_device_memory(const Queue& queue, std::size_t needed,
                                    const OnDevice& scalars) const {
  if (queue.workspace == nullptr || queue.workspace_bytes < needed) {
    throw InputError("the step needs a workspace of " + std::to_string(needed) + " bytes");
  }
  struct Part {
    const void* first;
    std::size_t bytes, alignment;
    const char* name;
    bool is_written;
  };
  const std::array<Part, 6> parts{{{queue.workspace, needed, 8, "the workspace", true},
                                   {scalars.steps_taken, 8, 8, "steps_taken", true},
                                   {scalars.has_refused, 4, 4, "has_refused", true},
                                   {scalars.lr, 4, 4, "lr", false},
                                   {scalars.grad_scale, 4, 4, "grad_scale", false},
                                   {scalars.skip, 4, 4, "skip", false}}};
  for (const Part& part : parts) {
    if (part.first == nullptr) continue;
    const auto begin = reinterpret_cast<std::uintptr_t>(part.first);
    if (begin % part.alignment != 0) {
      throw InputError(std::string(part.name) + " is not aligned to " +
                       std::to_string(part.alignment) + " bytes");
    }
    list().require_apart(part.first, part.bytes, part.name);
    for (const Part* other = parts.data(); other != &part && other->is_written; ++other) {
      const auto other_begin = reinterpret_cast<std::uintptr_t>(other->first);
      if (begin < other_begin + other->bytes && other_begin < begin + part.bytes)
        throw InputError(std::string(part.name) + " overlaps " + other->name);
    }
  }
}

void Stepper::step(std::span<const Buffers> tensors, const Step& step, const Queue& queue,
                   const OnDevice& on_device) {
  const DefaultFloatEnvironment environment;
  const bool counts_each_tensor = count_their_own_steps(tensors);
  if (counts_each_tensor && on_device.steps_taken != nullptr)
    throw InputError("the list has a steps_taken, and so have its tensors: give one or the other");
  if (counts_each_tensor && rule().axes.accumulator == Accumulator::norm)
    throw Unsupported("a rule with a norm takes one steps_taken for the list, not one per tensor");
  Step on_host = step;  // what the device will replace is not checked
  if (counts_each_tensor || on_device.steps_taken != nullptr) on_host.t = 1;
  if (on_device.grad_scale != nullptr) on_host.grad_scale = 1;
  const Plan made =
      plan(tensors, on_host, on_device.lr != nullptr ? std::optional(0.0) : std::nullopt);
  require_device_memory(queue, workspace_bytes(tensors), on_device);

  Arguments arguments{.recipe = made.recipe,
                      .on_device = on_device,
                      .has_float32 = list().computes_in(Format::float32),
                      .has_float64 = list().computes_in(Format::float64),
                      .skips = step.skip,
                      .norm_is_global = rule().norm_scope == NormScope::global,
                      .counts_each_tensor = counts_each_tensor && !step.skip,
                      .prepared = static_cast<Prepared*>(queue.workspace),
                      .list_size = tensors.size()};
  // Tensors with their own counts are prepared a batch at a time, in the update phase.
  if (!arguments.counts_each_tensor) launch_(Kernel::prepare, {}, arguments, queue.stream);
  if (step.skip) return;
  if (made.recipe.branches.body == Body::adagrad_scalar) {
    arguments.tensor_sums = reinterpret_cast<double*>(arguments.prepared + 1);
    arguments.block_sums = arguments.tensor_sums + tensors.size();
    arguments.group_sums = arguments.block_sums + count_norm_blocks(tensors);
    launch_reduce_phase(arguments, queue.stream);
  }
  arguments.first_tensor = 0;
  for (const Format format : kFormats) launch_update_phase(format, arguments, queue.stream);
}

// Each level of the sum is a launch of its own, so no thread waits for another.
void Stepper::launch_reduce_phase(Arguments& arguments, CUstream_st* stream) const {
  const std::span<const Operands> tensors = list().operands();
  const auto for_each_batch = [&](const auto& launch) {
    arguments.end = 0;
    for (std::size_t first = 0; first < tensors.size(); first += kBatchSize) {
      arguments.first_tensor = first;
      arguments.count = 0;
      for (std::size_t j = first; j < std::min(first + kBatchSize, tensors.size()); ++j)
        append(arguments, tensors[j], kNormBlock);
      launch(arguments.end - arguments.entries[0].first);
    }
  };
  for_each_batch([&](std::size_t blocks) {
    launch_(Kernel::add_squares, grid_of_threads(blocks * kNormGroups), arguments, stream);
    launch_(Kernel::add_groups, grid_of_threads(blocks), arguments, stream);
    launch_(Kernel::add_blocks, grid_of_threads(arguments.count), arguments, stream);
  });
  for_each_batch([&](std::size_t /*blocks*/) {
    launch_(Kernel::add_norms, grid_of_threads(arguments.count), arguments, stream);
  });
}

// Under one rule, a parameter's format decides the rest of its form.
void Stepper::launch_update_phase(Format format, Arguments& arguments, CUstream_st* stream) const {
  const auto flush = [&] {
    if (arguments.count > 0 && arguments.counts_each_tensor)
      launch_(Kernel::prepare, grid_of_threads(arguments.count), arguments, stream);
    if (arguments.end > 0)
      launch_(update_kernel_for(arguments.form), grid_of_blocks(arguments.end), arguments, stream);
    arguments.first_tensor += arguments.count;
    arguments.count = arguments.end = 0;
  };
  arguments.count = arguments.end = 0;
  for (const Operands& tensor : list().operands()) {
    if (tensor.format != format) continue;
    if (arguments.end == 0) arguments.form = form_of(arguments.recipe.branches, tensor);
    append(arguments, tensor, kChunk);
    if (arguments.count == kBatchSize) flush();
  }
  flush();
}

}  // namespace truestep::fast::cuda
