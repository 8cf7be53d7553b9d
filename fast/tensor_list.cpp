#include "truestep/fast/tensor_list.h"

#include <algorithm>
#include <limits>

#include "truestep/fast/noise.h"
#include "truestep/fast/recipe.h"
#include "truestep/fast/storage.h"
#include "truestep/rules/dialects.h"
#include "truestep/rules/error.h"

namespace truestep::fast {
namespace {

constexpr std::size_t kMostWritten = 3 + kMostStates;  // with the parameter, master and count

constexpr unsigned bit_of(Format format) { return 1U << static_cast<unsigned>(format); }

std::string array_of(std::size_t tensor, const char* name) {
  return std::string("the ") + name + " of tensor " + std::to_string(tensor);
}

}  // namespace

/// One tensor's checks.
class TensorList::Checker {
 public:
  Checker(const Rule& rule, std::size_t index, const Buffers& given, std::vector<Extent>& extents)
      : rule_(rule), index_(index), given_(given), extents_(extents) {}

  Operands operands(Body body) {
    const std::size_t size = given_.param.size;
    const Format format = given_.param.format;
    Operands checked{
        .size = size, .param = take(given_.param, "param", size, format), .format = format};
    if (rule_.profile.master && info(format).bytes == 2) {
      checked.master = static_cast<float*>(take(given_.master, "master", size, Format::float32));
    } else if (given_.master.is_given()) {
      refuse("master", "is not wanted: only 16-bit parameters have one, under master=float32");
    }
    if (given_.steps_taken != nullptr) {
      checked.steps_taken = given_.steps_taken;
      take(Array{given_.steps_taken, 1, Format::float64}, "steps_taken", 1, Format::float64);
    }
    const States states = states_of(body);
    for (const Slot slot : kElementSlots) {
      const auto used = std::span(states.slots).first(states.count);
      if (given_.state(slot).size > 0 && std::ranges::count(used, slot) == 0) allow_unused(slot);
    }
    for (std::size_t s = 0; s < states.count; ++s) {
      const Slot slot = states.slots[s];
      checked.state_format[s] = state_format_of(rule_, slot, format);
      require_narrow_state_by_name(slot, checked.state_format[s]);
      checked.state[s] = take(given_.state(slot), name_of(slot),
                              is_scalar(rule_.axes, slot) ? 1 : size, checked.state_format[s]);
    }
    return checked;
  }

  /// It is only read, so it does not join the extents.
  [[nodiscard]] Extent gradient() const {
    return extent_of(given_.grad, "grad", given_.param.size, given_.param.format);
  }

 private:
  [[noreturn]] void refuse(const char* name, const std::string& fault) const {
    throw InputError(array_of(index_, name) + " " + fault);
  }

  void require_narrow_state_by_name(Slot slot, Format wanted) const {
    const Array& array = given_.state(slot);
    if (array.size == 0 || rule_.profile.state[slot] || array.format == wanted ||
        array.format != given_.param.format)
      return;
    refuse(name_of(slot), "is " + to_string(array.format) +
                              ", which cannot hold it: make it float32, or add state=" +
                              to_string(array.format) + " to the rule if you mean it");
  }

  void allow_unused(Slot slot) {
    if (!keeps(rule_.axes, slot)) {
      refuse(name_of(slot), "is not wanted: " + rule_.dialect + " with these options has none");
    }
    if (slot == Slot::buffer && find_dialect(rule_.dialect).skips_zero_momentum()) {
      take(given_.buffer, "buffer", given_.param.size,
           state_format_of(rule_, slot, given_.param.format));
      return;
    }
    refuse(name_of(slot),
           "would fall out of date: these settings do not need it, and it is kept up only if "
           "every tensor has all of its state");
  }

  void* take(const Array& array, const char* name, std::size_t size, Format format) {
    const Extent extent = extent_of(array, name, size, format);
    if (size == 0) return nullptr;
    extents_.push_back(extent);
    return array.data;
  }

  template <class Void>
  [[nodiscard]] Extent extent_of(const ArrayOf<Void>& array, const char* name, std::size_t size,
                                 Format format) const {
    if (size > 0 && array.data == nullptr) refuse(name, "is missing");
    if (array.size != size) {
      refuse(name, "has " + std::to_string(array.size) + " elements, but must have " +
                       std::to_string(size));
    }
    if (size == 0) return {0, 0, index_, name};
    if (array.format != format) {
      refuse(name, "is " + to_string(array.format) + ", but must be " + to_string(format) +
                       ", as the parameter and the rule's profile say");
    }
    const auto begin = reinterpret_cast<std::uintptr_t>(array.data);
    if (begin % info(format).bytes != 0) refuse(name, "is not aligned to one " + to_string(format));
    if (size > (std::numeric_limits<std::uintptr_t>::max() - begin) / info(format).bytes) {
      refuse(name, "is longer than any memory");
    }
    return {begin, begin + size * info(format).bytes, index_, name};
  }

  const Rule& rule_;
  std::size_t index_;
  const Buffers& given_;
  std::vector<Extent>& extents_;
};

void TensorList::assign(const Rule& rule, Body body, std::uint64_t seed,
                        std::span<const Buffers> tensors) {
  const auto differs_only_in_gradient = [](Buffers now, const Buffers& before) {
    now.grad = before.grad;
    return now == before;
  };
  const bool is_known =
      body_ == body && std::ranges::equal(tensors, given_, differs_only_in_gradient);
  body_.reset();
  if (!is_known) assign_written_arrays(rule, body, seed, tensors);
  for (std::size_t j = 0; j < tensors.size(); ++j) {
    if (is_known && given_[j].grad == tensors[j].grad) continue;
    given_[j].grad = tensors[j].grad;
    const Extent gradient = Checker(rule, j, tensors[j], extents_).gradient();
    if (const Extent* const written = written_array_in(gradient.begin, gradient.end))
      refuse_overlap(*written, gradient);
    operands_[j].grad = gradient.end > gradient.begin ? tensors[j].grad.data : nullptr;
  }
  body_ = body;
}

void TensorList::assign_written_arrays(const Rule& rule, Body body, std::uint64_t seed,
                                       std::span<const Buffers> tensors) {
  given_.assign(tensors.begin(), tensors.end());
  operands_.resize(tensors.size());
  extents_.clear();
  extents_.reserve(kMostWritten * tensors.size());
  formats_ = 0;
  for (std::size_t j = 0; j < tensors.size(); ++j) {
    const Buffers& given = tensors[j];
    if (given.param.size > 0 || body == Body::adagrad_scalar) {
      if ((formats_ & bit_of(given.param.format)) == 0) require_profile(rule, given.param.format);
      formats_ |= bit_of(given.param.format);
    }
    if ((given.steps_taken == nullptr) != (tensors[0].steps_taken == nullptr))
      throw InputError("only some tensors have a steps_taken of their own: all must, or none");
    operands_[j] = Checker(rule, j, given, extents_).operands(body);
    operands_[j].noise_key = tensor_key(seed, given.id != 0 ? given.id : ~std::uint64_t{j});
  }
  require_no_overlap();
  require_distinct_noise();
}

bool TensorList::computes_in(Format compute) const {
  const unsigned doubles = bit_of(Format::float64);
  return (formats_ & (compute == Format::float64 ? doubles : ~doubles)) != 0;
}

void TensorList::refuse_overlap(const Extent& a, const Extent& b) {
  const bool is_in_order = std::pair(a.begin, a.tensor) <= std::pair(b.begin, b.tensor);
  const Extent& first = is_in_order ? a : b;
  const Extent& second = is_in_order ? b : a;
  throw InputError(array_of(first.tensor, first.name) + " overlaps " +
                   array_of(second.tensor, second.name));
}

void TensorList::require_no_overlap() {
  std::ranges::sort(extents_, {}, [](const Extent& e) { return std::pair(e.begin, e.tensor); });
  const auto first = std::ranges::adjacent_find(
      extents_, [](const Extent& a, const Extent& b) { return a.end > b.begin; });
  if (first != extents_.end()) refuse_overlap(first[0], first[1]);
}

// The extents are in order and apart, so their ends are in order too.
const TensorList::Extent* TensorList::written_array_in(std::uintptr_t begin,
                                                       std::uintptr_t end) const {
  const auto next = std::ranges::upper_bound(extents_, begin, {}, &Extent::end);
  return next != extents_.end() && next->begin < end ? &*next : nullptr;
}

// A key is a bijection of the id.
void TensorList::require_distinct_noise() {
  keys_.resize(operands_.size());
  for (std::size_t j = 0; j < keys_.size(); ++j) keys_[j] = {operands_[j].noise_key, j};
  std::ranges::sort(keys_);
  const auto same = std::ranges::adjacent_find(keys_, {}, [](auto key) { return key.first; });
  if (same == keys_.end()) return;
  throw InputError("tensors " + std::to_string(same[0].second) + " and " +
                   std::to_string(same[1].second) + " have the same id");
}

void TensorList::require_apart(const void* first, std::size_t bytes, const char* name) const {
  const auto begin = reinterpret_cast<std::uintptr_t>(first);
  if (const Extent* const written = written_array_in(begin, begin + bytes))
    throw InputError(std::string(name) + " overlaps " + array_of(written->tensor, written->name));
  for (std::size_t j = 0; j < operands_.size(); ++j) {
    const Operands& tensor = operands_[j];
    const auto grad = reinterpret_cast<std::uintptr_t>(tensor.grad);
    if (grad < begin + bytes && begin < grad + tensor.size * info(tensor.format).bytes)
      throw InputError(std::string(name) + " overlaps " + array_of(j, "grad"));
  }
}

}  // namespace truestep::fast
