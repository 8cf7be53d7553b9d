#pragma once

#include <array>
#include <span>

#include "truestep/reference/real.h"
#include "truestep/reference/vectors.h"
#include "truestep/rules/formula/grid.h"

namespace truestep::reference {

/// Iterates one matrix of a tensor in place. Each triple maps a singular value s to
/// a s + b s^3 + c s^5, and leaves the singular vectors alone.
template <class S>
void newton_schulz(std::span<S> tensor, const formula::MatrixView& view,
                   std::span<const std::array<Number, 3>> triples) {
  const bool is_tall = view.rows() > view.cols();  // either Gram matrix gives the same result
  Matrix<S> x(std::min(view.rows(), view.cols()), std::max(view.rows(), view.cols()));
  const auto each_entry = [&](const auto& visit) {
    for (Index i = 0; i < x.rows(); ++i) {
      for (Index j = 0; j < x.cols(); ++j)
        visit(x(i, j), tensor[is_tall ? view.at(j, i) : view.at(i, j)]);
    }
  };
  each_entry([](S& entry, const S& element) { entry = element; });
  for (const auto& [a, b, c] : triples) {
    const Matrix<S> gram = x.lazyProduct(x.transpose());
    const Matrix<S> update = to_scalar<S>(b) * gram + to_scalar<S>(c) * gram.lazyProduct(gram);
    x = Matrix<S>(to_scalar<S>(a) * x + update.lazyProduct(x));
  }
  each_entry([](const S& entry, S& element) { element = entry; });
}

}  // namespace truestep::reference
