#pragma once

#include <map>
#include <memory>
#include <tuple>
#include <vector>

#include "truestep/python/native/kernels_call.h"
#include "truestep/python/native/kernels_tensors.h"

namespace truestep::python::kernels {

/// The steps of one parameter group, while only its lr changes. Every address is read afresh at
/// each, and the batch keeps the tensors alive until it is cleared. It takes only tensors that a
/// kernel can step where they lie.
class Batch {
 public:
  /// `settings` has canonical names. `keys` gives, for each slot that the step needs, its key in a
  /// parameter's state. If the rule `counts_steps` or the tensor draws noise, the state has a count
  /// under "step": on the host, or as float64 beside a CUDA parameter if the group
  /// `stays_on_device`. If it `seeds_each_tensor`, one that draws noise has a "seed" too.
  Batch(Reader reader, Kernel kernel, const nb::dict& settings, const nb::dict& keys,
        bool counts_steps, bool stays_on_device, bool seeds_each_tensor);
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;

  /// For the tensors that are taken from now on.
  void set_lr(double lr) { kernel_.stepper.set(Setting::lr, lr); }

  /// Takes each parameter that has a gradient, and returns the places of those that it cannot.
  std::vector<std::size_t> gather(const nb::iterable& params, const nb::dict& states,
                                  std::size_t first_place);

  /// Returns whether it took the tensor. Shards with different numbers get different noise.
  bool add(std::size_t place, std::uint32_t shard, nb::handle param, nb::handle grad,
           nb::handle state, bool buffer_is_new);

  [[nodiscard]] std::vector<Call*> calls();
  [[nodiscard]] const nb::list& params() const { return params_; }

  /// Lets go of the tensors, ready for the next step.
  void clear();

 private:
  using CallKey = std::tuple<int, std::int64_t, bool>;  ///< the device, t and buffer_is_new

  Call& call_for(const CallKey& key);
  /// The value under this key, which is then kept alive; or null.
  nb::handle hold(nb::handle state, const nb::str& key);
  bool read_array(nb::handle tensor, Format format, bool is_scalar, fast::Array& array);
  bool read_state(nb::handle state, fast::Buffers& buffers);
  bool read_count(nb::handle state, fast::Buffers& buffers, fast::Array& count, std::int64_t& t);
  bool read_seed(nb::handle state, fast::Buffers& buffers) const;

  Reader reader_;
  Kernel kernel_;
  std::vector<std::pair<Slot, nb::str>> keys_;
  bool counts_steps_, stays_on_device_, seeds_each_tensor_;
  std::array<bool, kFormats.size()> draws_noise_{};  ///< by the parameter's format
  nb::str grad_name_, is_cpu_name_, to_list_name_, master_key_, step_key_, seed_key_;

  View param_, other_;
  nb::list params_;
  std::vector<nb::object> held_;
  std::map<CallKey, Call*> calls_;
  std::vector<std::unique_ptr<Call>> made_calls_;  ///< the first are this step's
};

}  // namespace truestep::python::kernels
