// Makes a wrapper of each line of calls.inc. An action is called in place of the real function,
// with the call's row, that function, and its arguments.
#include "sources/mpi/collectives.hpp"
#include "sources/mpi/job.hpp"
#include "sources/mpi/one_sided.hpp"
#include "sources/mpi/point_to_point.hpp"
#include "symbols/imports.hpp"

namespace sonde::mpi {
namespace {

constexpr auto only_timed = [](Row /*row*/, auto real, auto... arguments) {
  return real(arguments...);
};

/// Arguments are looked at only once MPI has accepted them.
template <const auto& note>
constexpr auto after = [](Row row, auto real, auto... arguments) {
  const int result = real(arguments...);
  if (result == MPI_SUCCESS) quietly([&] { note(row, arguments...); });
  return result;
};

void* find_large_count_wrapper(const char* wanted);

constexpr auto starting = [](Row /*row*/, auto real, auto... arguments) {
  const int result = real(arguments...);
  if (result != MPI_SUCCESS) return result;
  start_job();
  // These have no entry points: mpi4py calls them if anything defines them, even under MPI 3.
  if (MPI_VERSION >= 4) quietly([] { symbols::redirect_imports(find_large_count_wrapper); });
  return result;
};

class OpenRow {
 public:
  explicit OpenRow(std::string_view name)
      : row_(core::host().wants(model::need::mpi) ? core::host().begin(model::RowKind::mpi, name)
                                                  : nullptr) {}
  OpenRow(const OpenRow&) = delete;
  OpenRow& operator=(const OpenRow&) = delete;
  ~OpenRow() {
    if (row_ != nullptr) core::host().end(row_);
  }
  [[nodiscard]] Row get() const { return row_; }

 private:
  Row row_;
};

template <const std::string_view& name, auto real, const auto& action, class... Arguments>
int wrapper(Arguments... arguments) {
  const OpenRow row(name);
  if constexpr (!name.starts_with("MPI_Init")) {
    if (row.get() == nullptr) return real(arguments...);
  }
  return action(row.get(), real, arguments...);
}

template <const std::string_view& name, auto real, const auto& action, class... Arguments>
void* wrapper_like(int (* /*signature*/)(Arguments...)) {
  return reinterpret_cast<void*>(&wrapper<name, real, action, Arguments...>);
}

#define CALL(name, action) constexpr std::string_view name_of_##name = "MPI_" #name;
#include "sources/mpi/calls.inc"

/// They count in the rows of their namesakes.
void* find_large_count_wrapper([[maybe_unused]] const char* wanted) {
#if MPI_VERSION >= 4
  if (!std::string_view(wanted).starts_with("MPI_")) return nullptr;
#define CALL(name, action)
#define SIZED(name, action)                          \
  if (std::string_view("MPI_" #name "_c") == wanted) \
    return wrapper_like<name_of_##name, PMPI_##name##_c, action>(PMPI_##name##_c);
#include "sources/mpi/calls.inc"
#endif
  return nullptr;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] void* sonde_find_mpi_wrapper(const char* wanted) {
#define CALL(name, action)      \
  if (name_of_##name == wanted) \
    return wrapper_like<name_of_##name, PMPI_##name, action>(PMPI_##name);
#include "sources/mpi/calls.inc"
  return nullptr;
}

}  // namespace sonde::mpi
