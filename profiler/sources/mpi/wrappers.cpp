// Makes a wrapper of each line of calls.inc. An action is called in place of the real function,
// with the call's row, the real function, and its arguments. The row is null while MPI_Pcontrol has
// turned measuring off: requests are still followed then, and nothing is counted.
#include "sources/mpi/entry.hpp"
#include "sources/mpi/job.hpp"
#include "sources/mpi/joint_calls.hpp"
#include "sources/mpi/point_to_point.hpp"
#include "sources/mpi/remote_access.hpp"
#include "sources/open_row.hpp"

// `::PMPI_Name` is the function if mpi.h declares it, and otherwise the null pointer here.
namespace sonde::mpi::undeclared {
#define CALL(name, action) [[maybe_unused]] constexpr std::nullptr_t PMPI_##name = nullptr;
#define LARGE(name, action) CALL(name##_c, action)
#include "sources/mpi/calls.inc"
}  // namespace sonde::mpi::undeclared
using namespace sonde::mpi::undeclared;

namespace sonde::mpi {
namespace {

constexpr auto only_timed = [](Row, auto real, auto... arguments) { return real(arguments...); };

/// Arguments are looked at only once MPI has accepted them.
template <const auto& note>
constexpr auto after = [](Row row, auto real, auto... arguments) {
  const int result = real(arguments...);
  if (result == MPI_SUCCESS) [[likely]]
    quietly([&] { note(row, arguments...); });
  return result;
};

/// For a call whose last argument is a status. Gives it one even if the caller ignores it, and if
/// all went well calls `note` with the same arguments.
template <const auto& note>
constexpr auto with_status = [](Row row, auto real, auto... given) {
  std::tuple arguments(given...);
  MPI_Status own;
  if constexpr (std::is_same_v<decltype(note), decltype(read_file)&>)
    own = {};  // in case MPI-IO sets no count
  MPI_Status*& status = std::get<sizeof...(given) - 1>(arguments);
  if (status == MPI_STATUS_IGNORE) status = &own;
  const int result = std::apply(real, arguments);
  if (result == MPI_SUCCESS)
    quietly([&] { std::apply([&](auto... passed) { note(row, passed...); }, arguments); });
  return result;
};

/// An action that is taken even while the profiler is off, because measuring may begin later.
template <class Action>
struct Always : Action {
  static constexpr bool is_always_taken = true;
};
template <const auto& action>
constexpr Always<std::remove_cvref_t<decltype(action)>> always{};

/// An action, and another that takes its place while events are wanted. So the first pays nothing
/// for what the second needs.
template <const auto& plain, const auto& other>
struct Either : std::remove_cvref_t<decltype(plain)> {
  static constexpr const auto& with_events = other;
};
template <const auto& plain, const auto& other>
constexpr Either<plain, other> either{};

template <Join join = Join::none>
constexpr auto sends = either<after<send>, after<traced::send<join>>>;
template <Join join = Join::none>
constexpr auto persistent_send = always<after<prepare_send<join>>>;
constexpr auto receives = either<with_status<receive>, with_status<traced::receive>>;
constexpr auto posts_receive = either<after<post_receive>, after<traced::post_receive>>;
constexpr auto plain_exchange = send_and_receive<send, receive>;
constexpr auto traced_exchange = send_and_receive<traced::send<Join::none>, traced::receive>;
constexpr auto exchanges = either<with_status<plain_exchange>, with_status<traced_exchange>>;
constexpr auto exchanges_in_place =
    either<with_status<in_place<plain_exchange>>, with_status<in_place<traced_exchange>>>;

template <const auto& size>
constexpr auto collective =
    either<after<count_collective<size>>, after<traced::count_collective<size, join_of<size>>>>;
template <const auto& size>
constexpr auto persistent_collective = always<after<prepare_collective<size, join_of<size>>>>;

template <std::size_t comm_index>
constexpr auto opens = either<only_timed, open_shared<comm_index>>;
template <const auto& action, std::size_t handle_index = 0>
constexpr auto jointly = either<action, use_shared<action, handle_index>>;
constexpr auto fences = jointly<only_timed, 1>;
constexpr auto closes = either<only_timed, close_shared>;

constexpr auto note_session = [](Row, MPI_Info, MPI_Errhandler, [[maybe_unused]] auto* session) {
#ifdef MPI_SESSION_NULL
  MPI_Group world = MPI_GROUP_NULL;
  if (PMPI_Group_from_session_pset(*session, "mpi://WORLD", &world) == MPI_SUCCESS)
    start_session(world);
#endif
};

/// For MPI_Init, which has a wrapper of its own kind.
constexpr struct Starting {
} starting;

/// A stub library in front of the real one has an MPI_Init too, and types of its own. The
/// thread in MPI_Init sets this flag, and any thread reads it.
std::atomic<bool> is_another_library = false;

inline Row enter(std::string_view name, bool is_wanted) {
  if (!is_wanted) return nullptr;
  if (!is_paused.load(std::memory_order_relaxed)) [[likely]]
    return core::recorder().enter({model::FrameKind::call, "mpi"}, name);
  skip_call();
  return nullptr;
}

template <const std::string_view& name, const auto& action, class... Arguments>
struct Wrapper {
  /// Set by the first call, and read by any thread.
  static inline core::Relaxed<int (*)(Arguments...)> next;

  [[gnu::noinline]] static int call_with_events(Arguments... arguments) {
    const OpenRow row(enter(name, true));
    return action.with_events(row.get(), next.get(), arguments...);
  }

  static int call(Arguments... arguments) {
    const bool is_wanted = core::recorder().wants(model::feature::mpi);
    if constexpr (std::is_same_v<decltype(action), const Starting&>) {
      expect_job();
      const int result = [&] {
        const OpenRow row(enter(name, is_wanted));  // without the wait for Sonde's other ranks
        return next.get()(arguments...);
      }();
      if (result == MPI_SUCCESS && !start_job()) {
        is_another_library = true;
        core::recorder().announce(model::feature::mpi, another_library);
      }
      return result;
    } else {
      if constexpr (!requires { action.is_always_taken; }) {
        if (!is_wanted) return next.get()(arguments...);
      }
      if constexpr (requires { action.with_events; }) {
        if (is_traced()) return call_with_events(arguments...);
      }
      const OpenRow row(enter(name, is_wanted));
      return action(row.get(), next.get(), arguments...);
    }
  }
};

template <const std::string_view& name, const auto& action, class... Arguments>
void* wrap_like(int (** /*signature*/)(Arguments...), void* next) {
  using Made = Wrapper<name, action, Arguments...>;
  Made::next.set(reinterpret_cast<int (*)(Arguments...)>(next));
  return reinterpret_cast<void*>(&Made::call);
}

/// For a function that mpi.h lacks, and for MPI_Pcontrol.
template <const std::string_view& name, const auto& action>
void* wrap_like(const void* /*signature*/, void* next) {
  return next;
}

#define CALL(name, action) constexpr std::string_view name_of_##name = "MPI_" #name;
#include "sources/mpi/calls.inc"

void* wrap(const char* function, void* next) {
  if (is_another_library) return next;
  notice_missed_start();
  const std::string_view wanted = function;
#define WRAP(symbol, name, action)            \
  if (wanted == "MPI_" #symbol)               \
    return wrap_like<name_of_##name, action>( \
        static_cast<std::decay_t<decltype(::PMPI_##symbol)>*>(nullptr), next);
#define CALL(name, action) WRAP(name, name, action)
#define LARGE(name, action) WRAP(name##_c, name, action)  // in the row of its namesake
#include "sources/mpi/calls.inc"
  return next;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] constexpr Wrappers sonde_mpi_wrappers{wrap, control};

}  // namespace sonde::mpi
