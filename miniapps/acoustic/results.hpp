// What acoustic puts in its --output. See docs/formats.md. Every rank makes every call.
#pragma once

#include "miniapps/acoustic/propagator.hpp"
#include "miniapps/acoustic/segy/record.hpp"
#include "miniapps/stencil/output.hpp"

namespace acoustic {

template <class Real>
class Results {
 public:
  /// With an empty path, nothing is written.
  Results(const std::string& path, const Job& job, Propagator<Real>& propagator);

  /// Null unless the file is HDF5.
  stencil::Output* hdf5() { return hdf5_ ? &*hdf5_ : nullptr; }

  /// Adds the traces of the shots that the ranks have just done. The last publish the file.
  void add_shots(bool are_last);

 private:
  void add_to_hdf5(const stencil::Output& output, bool are_last);
  void add_to_segy(bool are_last);

  const Job& job_;
  Propagator<Real>& propagator_;
  std::optional<stencil::Output> hdf5_;
  bool has_traces_ = false;
  segy::Target segy_;
  std::optional<sonde::support::PartialFile> partial_;  ///< of SEG-Y, on the first rank
};

}  // namespace acoustic
