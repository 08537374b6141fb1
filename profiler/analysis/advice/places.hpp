// Finding the function and the line that a verdict is about.
#pragma once

#include "analysis/advice/advice.hpp"

namespace sonde::analysis {

/// For the names of kernels, which have a line to themselves here.
constexpr std::size_t advice_name_width = 80;

/// As in `exchange (halo.cpp:40)`, or without a line `exchange+0x1f`.
std::string place_text(const model::Place& place);

/// Weights of places, which add up.
class Blame {
 public:
  /// `what` is what happens at the place, such as the name of a call.
  void add(const model::Place& place, std::string_view what, double weight);

  struct Share {
    model::Place place;
    std::string what;
    double weight = 0;
  };
  /// The heaviest first.
  [[nodiscard]] std::vector<Share> ranked() const;

  /// Gives the verdict the heaviest place, and names the next ones in its evidence.
  void settle(Verdict& verdict) const;

 private:
  std::map<std::tuple<std::string, std::string, std::uint32_t, std::uint32_t, std::string>, Share>
      shares_;
};

/// Joins the lines of each function, and keeps the hottest as its place.
std::vector<Blame::Share> by_function(const Blame& lines);

/// The user's functions in which samples fell, outside calls of MPI and CUDA, each with its hottest
/// line. `counts` gets the row of a sample.
std::vector<Blame::Share> sampled_functions(const Profile& profile, const NameTest& skipped,
                                            const std::function<bool(PathId)>& counts);

/// Calls `visit(row, place, ns)` for the samples outside calls of MPI and CUDA.
void for_each_sample(const Profile& profile, const NameTest& skipped,
                     const std::function<void(PathId, const model::Place&, double)>& visit);

/// Whether `path` is `top` or lies below it.
bool is_within(const CallTree& tree, PathId path, PathId top);

/// Adds the time of each call, each kernel and each sampled line. `places` are those of the
/// profile's paths.
void add_hotspots(const Profile& profile, const std::vector<PathId>& places,
                  const NameTest& skipped, Summary& summary);

struct Hotspot {
  std::string_view kind;  ///< GPU, CUDA, MPI or CPU
  std::string name;
  double share;  ///< of the run, and for CPU of all samples; the mean over ranks
};

/// The few largest of each kind.
std::vector<Hotspot> hotspots_of(const Summary& merged);

}  // namespace sonde::analysis
