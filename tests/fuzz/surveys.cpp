// Any bytes are BadInput to each reader of a survey, or places, a wavelet, or a model in SEG-Y.
#include "miniapps/acoustic/input/model_file.hpp"
#include "miniapps/acoustic/input/survey_files.hpp"
#include "miniapps/common/errors.hpp"
#include "tests/fuzz/memory_file.hpp"

namespace {

void attempt(auto read) try { read(); } catch (const miniapp::BadInput&) {
} catch (const miniapp::MissingResource&) {  // a build without segyio
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace acoustic;
  const std::string path = memory_file(data, size);
  Notes notes;
  Problem problem;
  problem.is_flat = size % 2 == 0;
  attempt([&] { read_places(path, problem, notes); });
  attempt([&] { static_cast<void>(read_wavelet(path, 1.5, notes).at(3)); });
  attempt([&] {
    const ModelFile model = open_segy_model(path, {});
    const std::vector<int>& sides = model.shape;
    const Box all{{}, {sides[0], sides.size() == 3 ? sides[1] : 1, sides.back()}};
    model.read(all, std::vector<double>(all.points()).data());
  });
  return 0;
}
