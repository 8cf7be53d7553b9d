// nvcc's own output for each architecture, read and run. TRUESTEP_PTX in the environment names one
// other file to test.

#include <gmock/gmock.h>

#include <fstream>
#include <sstream>

#include "fast/digest.h"
#include "fast/edited_weights.h"
#include "fast/huge.h"
#include "fast/ptx/machine.h"
#include "fast/replay_check.h"
#include "truestep/fast/kernel_subject.h"
#include "truestep/rules/text.h"

namespace truestep::testing {
namespace {

namespace cuda = fast::cuda;

std::vector<std::string> ptx_files() {
  const char* const other = std::getenv("TRUESTEP_PTX");  // NOLINT(concurrency-mt-unsafe)
  return other != nullptr ? std::vector<std::string>{other} : split(TRUESTEP_PTX_FILES, '|');
}

bool has_a_compiled_form(const std::string& rule, const Storage& storage) {
  bool has_one = false;
  const auto subject = fast::make_kernel_subject("", [&](const Rule& now, auto tensors, auto& how) {
    cuda::Stepper stepper(now, 0, [&](cuda::Kernel kernel, auto&&...) {
      has_one |= kernel >= cuda::Kernel::first_compiled_form;
    });
    std::vector<std::byte> workspace(stepper.workspace_bytes(tensors));
    stepper.step(tensors, how, {nullptr, workspace.data(), workspace.size()});
  });
  digest(*subject, rule, storage, {{1}});
  return has_one;
}

class Ptx : public ::testing::TestWithParam<std::size_t> {
 protected:
  Ptx() {
    std::stringstream file;
    file << std::ifstream(ptx_files()[GetParam()]).rdbuf();
    text_ = file.str();
    programs_ = ptx::parse(text_);
  }

  void run_block(cuda::Kernel kernel, cuda::Grid grid, unsigned block,
                 const cuda::Arguments& arguments) {
    constexpr std::array names{"prepare",   "add_squares",    "add_groups",    "add_blocks",
                               "add_norms", "update_float32", "update_float64"};
    const auto number = static_cast<std::size_t>(kernel);
    const std::string name =
        number < names.size()
            ? std::string(names[number]) + "_kernel"
            : "update_form_kernelILm" + std::to_string(number - names.size()) + "E";
    kernels_run_.insert(kernel);
    const auto found = std::ranges::find_if(
        programs_, [&](const auto& entry) { return entry.first.find(name) != std::string::npos; });
    if (found == programs_.end()) throw std::runtime_error("there is no " + name);
    ptx::run_block(found->second, std::as_bytes(std::span(&arguments, 1)), block, grid.blocks,
                   grid.threads, memory_);
  }

  void allow(std::span<const fast::Buffers> tensors,
             const std::vector<std::span<std::byte>>& rest) {
    memory_ = {};
    const auto allow_array = [&](const auto& array, bool is_writable) {
      memory_.allow(array.data, array.size * info(array.format).bytes, is_writable);
    };
    for (const fast::Buffers& b : tensors) {
      allow_array(b.grad, false);
      for (const fast::Array& array : {b.param, b.master, b.m, b.v, b.vmax, b.buffer, b.mean})
        allow_array(array, true);
    }
    for (const std::span<std::byte> bytes : rest) memory_.allow(bytes.data(), bytes.size(), true);
  }

  /// Without a grid, it takes the stepper's.
  cuda::Launcher launcher(std::optional<cuda::Grid> own = {}) {
    return [=, this](cuda::Kernel kernel, cuda::Grid grid, auto& arguments, auto* /*stream*/) {
      memory_.begin_launch();
      for (unsigned block = own.value_or(grid).blocks; block-- > 0;)
        run_block(kernel, own.value_or(grid), block, arguments);
    };
  }

  void step(const Rule& rule, std::span<const fast::Buffers> tensors, const fast::Step& how,
            std::optional<cuda::Grid> grid) {
    cuda::Stepper stepper(rule, 0, launcher(grid));
    std::vector workspace(stepper.workspace_bytes(tensors), std::byte{0xff});
    allow(tensors, {workspace});
    stepper.step(tensors, how, {nullptr, workspace.data(), workspace.size()});
  }

  void expect_the_cpus_bits(const std::string& rule, const Storage& storage, const Trial& trial,
                            std::optional<cuda::Grid> grid = cuda::Grid{2, 3}) {
    const auto subject = fast::make_kernel_subject(
        "ptx", [&](const Rule& now, auto tensors, auto& how) { step(now, tensors, how, grid); });
    EXPECT_EQ(digest(*subject, rule, storage, trial),
              digest(*fast::cpu::make_subject(), rule, storage, trial))
        << rule << " in " << storage.name();
  }

  std::string text_;
  std::map<std::string, ptx::Program> programs_;
  ptx::Memory memory_;
  std::set<cuda::Kernel> kernels_run_;
};
INSTANTIATE_TEST_SUITE_P(Each, Ptx, ::testing::Range<std::size_t>(0, ptx_files().size()));

// Parsing has already refused any arithmetic that is not .rn, on any path.
TEST_P(Ptx, HasOnlyExactArithmeticAndNoLocalMemory) {
  EXPECT_EQ(programs_.size(), 7 + cuda::kCompiledForms.size());
  for (const char* needed :
       {"fma.rn.f32", "div.rn.f32", "sqrt.rn.f32", "fma.rn.f64", "div.rn.f64", "sqrt.rn.f64"})
    EXPECT_NE(text_.find(needed), std::string::npos) << needed;
  for (const char* banned : {".approx", ".ftz", ".full", ".local", "atom."})
    EXPECT_EQ(text_.find(banned), std::string::npos) << banned;
}

TEST_P(Ptx, TakesAlignedArraysOnly128BitsAtATime) {
  for (const Format format : kFormats) {
    const Rule rule = parse_rule("torch.adamw rounding=nearest state=" + to_string(format));
    Held held(fast::cpu::Stepper(rule), noise_of(64, 1), noise_of(64, 2), format);
    const fast::Buffers b = held.buffers();
    step(rule, {&b, 1}, {}, {});
    EXPECT_NE(held.param.values(), fast::HostArray(noise_of(64, 1), format).values());
    for (const void* array :
         std::initializer_list<const void*>{b.param.data, b.grad.data, b.m.data, b.v.data})
      EXPECT_EQ(memory_.narrow_accesses[array], 0U) << to_string(format);
  }
}

TEST_P(Ptx, AnEditedWeightReplacesItsMaster) {
  expect_edits_to_replace_their_masters([&](const Rule& rule, const fast::Buffers& b) {
    step(rule, {&b, 1}, {}, cuda::Grid{2, 3});
  });
}

TEST_P(Ptx, EachBodyHasTheBitsOfTheCpu) {
  std::uint64_t seed = 0;
  for (const std::string& rule : kernel_rules()) {
    for (const Format format : {Format::float32, Format::float64}) {
      for (const bool wild : {false, true})
        expect_the_cpus_bits(rule, {format, ""}, {{83, 0, 21}, wild, ++seed});
    }
  }
}

TEST_P(Ptx, EachFormatHasTheBitsOfTheCpu) {
  std::uint64_t seed = 0;
  for (const Storage& storage : kernel_storages()) {
    expect_the_cpus_bits("torch.adamw lr=0.02 amsgrad=true", storage, {{403, 1, 37}, true, ++seed});
    expect_the_cpus_bits("paper.adagrad-scalar lr=0.5", storage, {{300, 0, 37}, false, ++seed});
  }
}

TEST_P(Ptx, EachCompiledFormHasTheBitsOfTheCpu) {
  std::uint64_t seed = 0;
  for (const std::string& rule : kernel_rules()) {
    for (const Storage& storage : kernel_storages()) {
      if (has_a_compiled_form(rule, storage))
        expect_the_cpus_bits(rule, storage, {{83, 1, 21}, true, ++seed});
    }
  }
  kernels_run_.erase(cuda::Kernel::prepare);
  EXPECT_EQ(kernels_run_.size(), cuda::kCompiledForms.size());
}

TEST_P(Ptx, EachTensorCanCountItsOwnSteps) {
  expect_own_counts_to_match_the_cpu([&](auto tensors, auto& rest) {
    allow(tensors, rest);
    return launcher(cuda::Grid{2, 3});
  });
}

TEST_P(Ptx, SeveralChunksBlocksAndBatchesHaveTheBitsOfTheCpu) {
  Trial trial{{16384 + 259, 4097}, false, 1};
  for (std::size_t j = 0; j < cuda::kBatchSize + 9; ++j) trial.sizes.push_back(j % 11);
  const Storage storage{Format::bfloat16, " rounding=stochastic"};
  expect_the_cpus_bits("paper.adagrad-scalar lr=0.5", {Format::float32, ""}, trial, std::nullopt);
  expect_the_cpus_bits("paper.adagrad-scalar lr=0.5 norm_scope=tensor", storage, trial);
}

TEST_P(Ptx, ACapturedStepReadsItsScalarsOnTheDevice) {
  expect_replays_to_match_the_cpu([&](auto tensors, auto& rest) {
    allow(tensors, rest);
    return launcher(cuda::Grid{2, 3});
  });
}

TEST_P(Ptx, IndexesAHugeTensor) {
  const HugeTensor huge;
  std::vector<std::byte> workspace(sizeof(cuda::Prepared));
  allow(std::array{huge.buffers()}, {workspace});
  step_some_blocks(huge, workspace, [&](auto kernel, auto grid, unsigned block, auto& arguments) {
    memory_.begin_launch();
    run_block(kernel, grid, block, arguments);
  });
  huge.expect_one_step();
}

TEST(PtxInterpreter, RefusesWhatItDoesNotKnowOrCannotTrust) {
  const auto run = [](const std::string& body) {
    const auto programs = ptx::parse(
        ".entry k(.param .b8 k_param_0[8])\n.maxntid 2\n{\n"
        ".reg .b64 %r<4>;\nld.param.u64 %r1, [k_param_0];\n" +
        body + ";\nret;\n}\n");
    std::uint64_t word = 0;
    const std::array argument{&word};
    ptx::Memory memory;
    memory.allow(&word, sizeof word, true);
    ptx::run_block(programs.at("k"), std::as_bytes(std::span(argument)), 0, 1, 2, memory);
  };
  run("ld.global.u32 %r2, [%r1+4]");
  for (const auto& [body, words] : {std::pair{"sin.approx.f32 %r2, %r2", "unknown instruction"},
                                    {"add.rn.ftz.f32 %r2, %r2, %r2", "unknown modifier .ftz"},
                                    {"mul.f32 %r2, %r2, %r2", "not .rn"},
                                    {"mov.u32 %r2, %laneid", "unknown operand"},
                                    {"ld.global.u32 %r2, [%r1+8]", "out of bounds"},
                                    {"ld.global.u32 %r2, [%r1+2]", "misaligned"},
                                    {"ld.param.u32 %r2, [k_param_0+8]", "outside the argument"},
                                    {"st.global.u32 [%r1], %r2", "races"},
                                    {"$L: bra $L", "does not end"}}) {
    const auto attempt = [&, text = body] { run(text); };
    EXPECT_THAT(attempt, ::testing::ThrowsMessage<std::runtime_error>(::testing::HasSubstr(words)));
  }
}

}  // namespace
}  // namespace truestep::testing
