#pragma once

#include "miniapps/acoustic/operands.hpp"
#include "miniapps/stencil/openmp/fields.hpp"

namespace acoustic {

template <class Real>
class OpenmpBackend : public Backend<Real> {
 public:
  explicit OpenmpBackend(const Setup<Real>& setup) : setup_(setup), fields_(setup.plan) {}

  stencil::Fields& fields() override { return fields_; }
  void sweep(Pass pass, const Box& box) override;
  void inject_and_record(const Box& nodes, Real wavelet, std::uint64_t sample) override;
  void sweep_twice(const Box& box, const Steps<Real>& steps) override;
  void record_listed(std::uint64_t sample) override;
  void reflect_top() override;
  [[nodiscard]] std::vector<std::string> tunings() const override;
  void use_tuning(std::size_t index) override { tuning_ = index; }

 protected:
  Setup<Real> setup_;
  stencil::OpenmpFields<Real> fields_;

 private:
  /// At those of the source's nodes that lie in `box`.
  void inject(Array level, const Box& nodes, Real wavelet, const Box& box);
  void record(Array level, std::uint64_t sample);

  std::size_t tuning_ = 0;
};

}  // namespace acoustic
