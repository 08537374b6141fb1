// transfer on a backend that leaves out the last float of its seventh copy, and in whose memory
// one bit is stuck at 1.
#include "miniapps/transfer/app.hpp"

namespace {

using namespace transfer;

class FaultyBackend final : public Backend {
 public:
  explicit FaultyBackend(std::unique_ptr<Backend> sound) : sound_(std::move(sound)) {}

  void copy(const Array& to, const Array& from, Call call, int stream) override {
    const std::size_t size = from.size - (++copies_ == 7 ? 1 : 0);
    sound_->copy(to.part(0, size), from.part(0, size), call, stream);
  }

  [[nodiscard]] std::string name_of(Call call) const override { return sound_->name_of(call); }
  Array allocate(Memory memory, std::size_t size) override {
    return sound_->allocate(memory, size);
  }
  void prepare(Call call) override { sound_->prepare(call); }
  void wait() override { sound_->wait(); }
  void fill_with_pattern(const Array& array) override { sound_->fill_with_pattern(array); }
  void fill_with_poison(const Array& array) override { sound_->fill_with_poison(array); }
  std::uint64_t count_wrong(const Array& array) override { return sound_->count_wrong(array); }
  std::uint64_t free_bytes() override { return sound_->free_bytes(); }

  void fill_with_bits(const Array& array, Bits bits) override {
    sound_->fill_with_bits(array, bits);
    sound_->fill_with_bits(array.part(0, 1), {bits.seed, bits.flipped ^ (~bits.at(0) & 1U << 31U)});
  }
  std::uint64_t count_wrong_bits(const Array& array, Bits bits) override {
    return sound_->count_wrong_bits(array, bits);
  }

 private:
  std::unique_ptr<Backend> sound_;
  int copies_ = 0;
};

std::unique_ptr<Backend> make_faulty(const Options& options, const miniapp::Device& device) {
  return std::make_unique<FaultyBackend>(make_chosen_backend(options, device));
}

}  // namespace

int main(int argc, char** argv) { return run_app(argc, argv, make_faulty); }
