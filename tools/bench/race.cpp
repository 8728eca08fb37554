#include "race.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>
#include <iostream>
#include <nlohmann/json.hpp>

#include "inputs.hpp"

namespace kernelc::bench {
namespace {

using Json = nlohmann::json;

/// Each side runs this many times in turn, so that a drift in the clocks, or a burst of noise, reaches both.
constexpr int laps = 5;
/// A race ends early if the default wins the first lap with less than this share of the time.
constexpr double clear_win = 0.9;

double milliseconds(const auto& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// JavaScript has one NaN, so its sign and payload do not count.
bool have_same_bits(const HostArray& a, const HostArray& b) {
  if (a.element() != b.element() || a.shape() != b.shape()) return false;
  if (std::memcmp(a.bytes().data(), b.bytes().data(), a.bytes().size()) == 0) return true;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const double p = a.get(i);
    const double q = b.get(i);
    if (std::isnan(p) ? !std::isnan(q) : p != q || std::signbit(p) != std::signbit(q)) return false;
  }
  return true;
}

/// A command line's source and data, read once for both sides.
struct Entrant {
  explicit Entrant(command::Options given) : options(std::move(given)), script(command::load_sources(options).script) {
    for (const auto& constant : options.constants)
      options.kernel.constants[constant.name] = command::as_constant(data.load(constant, options, true));
    options.kernel.constant_headers = data.headers;
    for (const auto& argument : options.arguments) data.load(argument, options, false);
  }

  command::Options options;
  Script script;
  command::LoadedData data;
};

/// The kernel, compiled on one device, with its arguments resident.
class Side {
 public:
  Side(const Device& device, const Entrant& entrant)
      : kernel_(device.compile(entrant.script, entrant.options.kernel)), options_(entrant.options.run) {
    for (const auto& [name, data] : entrant.data.arguments)
      arguments_.set(name, command::upload(data, device, entrant.options.kernel.precision));
    device.wait();
    compile_ms_ = milliseconds([&] { kernel_.prepare(arguments_, options_); });
    for (const auto& [name, array] : kernel_.run(arguments_, options_)) results_.push_back(array.download());
  }

  [[nodiscard]] double compile_ms() const { return compile_ms_; }
  [[nodiscard]] const std::vector<HostArray>& results() const { return results_; }
  /// A kernel's last entry has the schedule that it kept.
  [[nodiscard]] std::string schedule() const { return kernel_.builds().back().schedule; }

  /// The median of single runs, each waited for. The first is not counted, since the GPU must change contexts for it.
  [[nodiscard]] double lap(double left_ms) const {
    const auto run = [&] {
      kernel_.run(arguments_, options_);
      kernel_.device().wait();
    };
    run();
    std::vector<double> times;
    while (times.empty() || left_ms > 0) left_ms -= times.emplace_back(milliseconds(run));
    return median(times);
  }

 private:
  Kernel kernel_;
  RunOptions options_;
  Arguments arguments_;
  double compile_ms_ = 0;
  std::vector<HostArray> results_;
};

class Track {
 public:
  Json prepare(const std::string& folder, std::vector<std::string> words) {
    std::filesystem::current_path(folder);
    words.insert(words.begin(), {"kernelc", "bench"});
    std::vector<char*> argv(words.size());
    std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
    std::optional<command::Options> options = command::parse_options(static_cast<int>(argv.size()), argv.data());
    if (!options) throw Error("the command line runs no kernel");
    const Entrant entrant(std::move(*options));

    // The default goes first, or it might find its plain shader in the driver's memory.
    sides_.clear();
    for (const Tune tune : {Tune::automatic, Tune::off}) {
      DeviceOptions wanted = entrant.options.device;
      wanted.tune = tune;
      sides_.emplace_back(devices_.try_emplace(tune, wanted).first->second, entrant);
    }
    if (!std::ranges::equal(sides_[0].results(), sides_[1].results(), have_same_bits))
      throw Error("wrong result: its bits differ from those of --tune off");
    return {{"compile_ms", sides_[0].compile_ms()}};
  }

  [[nodiscard]] Json time(double seconds) const {
    std::vector<double> tuned;
    std::vector<double> untuned;
    std::vector<double> ratios;
    for (int lap = 0; lap < (seconds > 0 ? laps : 1); ++lap) {
      tuned.push_back(sides_.at(0).lap(1000 * seconds / laps));
      untuned.push_back(sides_.at(1).lap(1000 * seconds / laps));
      ratios.push_back(tuned.back() / untuned.back());
      if (ratios.front() < clear_win) break;
    }
    return {{"default_ms", median(tuned)},
            {"untuned_ms", median(untuned)},
            {"slowdown", median(ratios)},
            {"schedule", sides_[0].schedule()}};
  }

  /// A device may still hold the failure of a run, which the next race must not meet.
  void abandon() {
    sides_.clear();
    devices_.clear();
  }

 private:
  std::map<Tune, Device> devices_;
  std::vector<Side> sides_;  ///< The default, and then --tune off.
};

}  // namespace

void serve_races() {
  Track track;
  for (std::string line; std::getline(std::cin, line);) {
    const Json request = Json::parse(line);
    Json answer;
    try {
      answer = request.contains("seconds") ? track.time(request.at("seconds"))
                                           : track.prepare(request.at("folder"), request.at("arguments"));
    } catch (const Error& error) {
      answer = {{"error", error.what()}};
      track.abandon();
    }
    std::cout << answer << '\n' << std::flush;
  }
}

}  // namespace kernelc::bench
