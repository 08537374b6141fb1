#include "core/launch_labels.hpp"

#include <mutex>
#include <string>

#include "model/interner.hpp"

namespace sonde::core {
namespace {

constinit thread_local LabelId label_of_thread = no_label;

class Labels final : public LaunchLabels {
 public:
  bool set(std::string_view label) noexcept override try {
    // A program may put the number of each step into its labels.
    constexpr std::size_t most_labels = 10'000;
    constexpr std::size_t longest_label = 1'000;
    label_of_thread = no_label;
    if (label.empty()) return true;
    label = label.substr(0, longest_label);
    const std::scoped_lock lock(mutex_);
    if (texts_ == nullptr) texts_ = new Texts;
    if (texts_->values.size() > most_labels && !texts_->find(label)) return false;
    label_of_thread = static_cast<LabelId>(texts_->intern(label));
    return true;
  } catch (const std::exception&) {
    return false;
  }

  LabelId current() noexcept override { return label_of_thread; }

  std::string_view text(LabelId label) override {
    if (label == no_label) return "";
    const std::scoped_lock lock(mutex_);
    return texts_->values[label];
  }

 private:
  using Texts = model::Interner<std::string, std::hash<std::string_view>>;

  std::mutex mutex_;        ///< guards texts_ among the threads that launch, decode and flush
  Texts* texts_ = nullptr;  ///< never freed, since reports are made at exit
};

constinit Labels labels;

}  // namespace

LaunchLabels* const sonde_detail_launch_labels = &labels;

}  // namespace sonde::core
