// A build without segyio. Nothing but require_library() is ever reached.
#include "miniapps/acoustic/input/model_file.hpp"
#include "miniapps/acoustic/segy/record.hpp"
#include "miniapps/common/errors.hpp"

// NOLINTBEGIN(misc-unused-parameters, readability-named-parameter)
namespace acoustic {

ModelFile open_segy_model(const std::string&, const std::vector<int>&) { return {}; }

namespace segy {

void require_library(const std::string& option) {
  throw miniapp::MissingResource(option +
                                 ": this build has no segyio, for SEG-Y (setup-env.sh says why)");
}

void require_fit(const Problem&) {}
std::uint64_t file_bytes(const Problem&) { return 0; }
void write_file_headers(const Target&, const Problem&) {}

template <class Real>
void write_traces(const Target&, const Problem&, std::size_t, const Box&, const Real*) {}
template void write_traces(const Target&, const Problem&, std::size_t, const Box&, const float*);
template void write_traces(const Target&, const Problem&, std::size_t, const Box&, const double*);

}  // namespace segy
}  // namespace acoustic
// NOLINTEND(misc-unused-parameters, readability-named-parameter)
