#pragma once

#include "miniapps/stencil/fields.hpp"

namespace stencil {

/// Sets the points of `box` in a field to `value(i, j, k)`, and the others to zero.
template <class Real, class Function>
void fill(Fields& fields, Array array, const Box& box, Function value) {
  const Layout& layout = fields.layout();
  fields.write(array, [&](void* memory) {
#pragma omp parallel for collapse(2)
    for (int i = box.low[0]; i < box.high[0]; ++i) {
      for (int j = box.low[1]; j < box.high[1]; ++j) {
        Real* row = static_cast<Real*>(memory) + layout.index(i, j, 0);
        for (int k = box.low[2]; k < box.high[2]; ++k) row[k] = static_cast<Real>(value(i, j, k));
      }
    }
  });
}

}  // namespace stencil
