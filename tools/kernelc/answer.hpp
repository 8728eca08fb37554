// A run's outputs, on their way from the device to the host.
#pragma once

#include <chrono>
#include <future>
#include <set>

#include "blocks.hpp"

namespace kernelc::command {

struct Answer {
  Outputs outputs;
  /// The names of those whose element type the user did not choose, which are written as floats where that is exact.
  std::set<std::string> untyped{};
  /// Those whose chosen type no kernel gave them: a pipeline's, and arguments that were changed in place.
  std::map<std::string, Element> conversions{};
  /// If there are any, "result" is their sum, and stands for their mean.
  double cells = 0;
  /// Waits, and throws if the outputs must not be written.
  std::function<void()> verdict{};
};

template <class Future>
bool is_ready(const Future& future) {
  return future.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

/// Some outputs of an answer, as they are when this is made. The device does not wait for it.
class Download {
 public:
  /// The outputs that are `kept` stay on the device for write_in_blocks(), and must not change before that.
  Download(Answer answer, const std::function<bool(const std::string& output)>& is_wanted,
           std::map<std::string, std::string> kept_by_path = {});

  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] const std::set<std::string>& untyped() const { return answer_.untyped; }
  [[nodiscard]] bool has_arrived() const { return arrays_.empty() || is_ready(arrays_.back().second); }
  /// Waits. It can be called once.
  [[nodiscard]] NamedArrays get();

  [[nodiscard]] const std::map<std::string, std::string>& kept_by_path() const { return kept_by_path_; }
  /// Writes the .npy that get() and narrowed() would lead to.
  void write_in_blocks(WatchedFiles& files, const std::string& path, const std::string& output) const;

 private:
  Answer answer_;  ///< With only the kept outputs, so that the memory of the others can be used again.
  std::map<std::string, std::string> kept_by_path_;
  std::vector<std::pair<std::string, std::future<HostArray>>> arrays_;
  std::size_t bytes_ = 0;
};

/// The arrays, with the `untyped` ones as floats where that is exact.
NamedArrays narrowed(NamedArrays arrays, const std::set<std::string>& untyped);

}  // namespace kernelc::command
