#include "miniapps/acoustic/openmp/backend.hpp"

#include "miniapps/acoustic/openmp/tuned.hpp"
#include "miniapps/stencil/openmp/denormals.hpp"

namespace acoustic {
namespace {

template <int Radius, bool IsCorrection, class Real>
void sweep_plain(const Operands<Real>& operands, const Box& box) {
#pragma omp parallel
  {
    const stencil::FlushDenormals flush;
    const Operands<Real> mine = operands;  // which no store can change
#pragma omp for collapse(2)
    for (int i = box.low[0]; i < box.high[0]; ++i) {
      for (int j = box.low[1]; j < box.high[1]; ++j) {
#pragma omp simd
        for (int k = box.low[2]; k < box.high[2]; ++k)
          sweep_point<Radius, IsCorrection>(mine, i, j, k);
      }
    }
  }
}

}  // namespace

template <class Real>
void OpenmpBackend<Real>::sweep(Pass pass, const Box& box) {
  const Operands<Real> operands = operands_of(pass, setup_, fields_);
  if (setup_.is_tuned) return sweep_tuned_on_host(setup_, operands, box, tuning_);
  with_radius(setup_.radius, [&](auto radius) {
    if (pass == Pass::correction) return sweep_plain<radius(), true>(operands, box);
    sweep_plain<radius(), false>(operands, box);
  });
}

template <class Real>
void OpenmpBackend<Real>::sweep_twice(const Box& box, const Steps<Real>& steps) {
  const Layout& layout = fields_.layout();
  record(current, steps.sample);
  const auto finish_first = [&](const Box& rows) {
    inject(other, steps.source_nodes, steps.wavelets[0], rows);
    for (int j = rows.low[1]; setup_.has_top && j < rows.high[1]; ++j)
      reflect(fields_.origin(other) + layout.offset(rows.low[0], j, 0), setup_.radius);
  };
  sweep_twice_on_host<Real>(setup_, operands_of(Pass::ot2, setup_, fields_),
                            fields_.origin(current), finish_first, tuning_);
  inject(current, steps.source_nodes, steps.wavelets[1], box);
  record(other, steps.sample + 1);
}

template <class Real>
void OpenmpBackend<Real>::inject(Array level, const Box& nodes, Real wavelet, const Box& box) {
  const Box inside = nodes.within(box);
  for (int n = 0; n < inside.points(); ++n) {
    const auto [i, j, k] = inside.point(n);
    fields_.origin(level)[fields_.layout().offset(i, j, k)] +=
        wavelet * fields_.data(source)[nodes.position(i, j, k)];
  }
}

template <class Real>
void OpenmpBackend<Real>::inject_and_record(const Box& nodes, Real wavelet, std::uint64_t sample) {
  inject(other, nodes, wavelet, nodes);
  record(current, sample);
}

template <class Real>
void OpenmpBackend<Real>::record(Array level, std::uint64_t sample) {
  const Layout& layout = fields_.layout();
  const Box& receivers = setup_.receivers;
  if (receivers.empty()) return;
  const Real* u = fields_.origin(level);
  Real* values = fields_.data(traces) + sample * receivers.points();
  const int k = receivers.low[2];
#pragma omp parallel for if (receivers.side(1) > 1)
  for (int i = receivers.low[0]; i < receivers.high[0]; ++i) {
    for (int j = receivers.low[1]; j < receivers.high[1]; ++j) {
      values[receivers.position(i, j, k)] = u[layout.offset(i, j, k)];
    }
  }
}

template <class Real>
void OpenmpBackend<Real>::record_listed(std::uint64_t sample) {
  const auto* receivers = reinterpret_cast<const Spread<Real>*>(fields_.data(spreads));
  const Real* u = fields_.origin(current);
  const int count = setup_.listed_receivers;
  Real* values = fields_.data(traces) + sample * count;
#pragma omp parallel for if (count > 100)
  for (int n = 0; n < count; ++n) values[n] = receivers[n].interpolate(u, fields_.layout());
}

template <class Real>
void OpenmpBackend<Real>::reflect_top() {
  const Layout& layout = fields_.layout();
  Real* u = fields_.origin(current);
#pragma omp parallel for
  for (int i = 0; i < layout.sides[0]; ++i) {
    for (int j = 0; j < layout.sides[1]; ++j) reflect(u + layout.offset(i, j, 0), layout.halo);
  }
}

template <class Real>
std::vector<std::string> OpenmpBackend<Real>::tunings() const {
  return setup_.is_tuned ? host_tunings() : std::vector<std::string>();
}

template <class Real>
std::unique_ptr<Backend<Real>> make_openmp_backend(const Setup<Real>& setup) {
  return std::make_unique<OpenmpBackend<Real>>(setup);
}

template class OpenmpBackend<double>;
template std::unique_ptr<Backend<float>> make_openmp_backend(const Setup<float>&);
template std::unique_ptr<Backend<double>> make_openmp_backend(const Setup<double>&);

}  // namespace acoustic
