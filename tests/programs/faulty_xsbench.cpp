// XSBench on a backend whose score is one too high, on the last rank.
#include "miniapps/common/world.hpp"
#include "miniapps/xsbench/app.hpp"

namespace {

using namespace xsbench;

class FaultyBackend final : public Backend {
 public:
  explicit FaultyBackend(std::unique_ptr<Backend> sound) : sound_(std::move(sound)) {}
  void wait() override { sound_->wait(); }
  std::uint64_t run(Batch batch) override {
    return sound_->run(batch) + (miniapp::world::rank() == miniapp::world::size() - 1 ? 1 : 0);
  }
  void watch(Watch watch) override { sound_->watch(watch); }
  std::vector<Observation> observations() override { return sound_->observations(); }

 private:
  std::unique_ptr<Backend> sound_;
};

std::unique_ptr<Backend> make_faulty(const Plan& plan, const Dataset& data, miniapp::Simd simd) {
  return std::make_unique<FaultyBackend>(make_openmp_backend(plan, data, simd));
}

}  // namespace

int main(int argc, char** argv) {
  const auto body = [](int count, char** words) { return run_app(count, words, make_faulty); };
  return miniapp::guarded_main("XSBench", body, argc, argv);
}
