// XSBench on a backend whose score is one too high.
#include "miniapps/xsbench/app.hpp"

namespace {

using namespace xsbench;

class FaultyBackend final : public Backend {
 public:
  explicit FaultyBackend(std::unique_ptr<Backend> sound) : sound_(std::move(sound)) {}
  void wait() override { sound_->wait(); }
  std::uint64_t run(Batch batch) override { return sound_->run(batch) + 1; }
  void watch(Watch watch) override { sound_->watch(watch); }
  std::vector<Observation> observations() override { return sound_->observations(); }

 private:
  std::unique_ptr<Backend> sound_;
};

std::unique_ptr<Backend> make_faulty(const Setup& setup, const Dataset& data) {
  return std::make_unique<FaultyBackend>(make_openmp_backend(setup, data));
}

}  // namespace

int main(int argc, char** argv) { return run_app(argc, argv, make_faulty); }
