// Sends a long run out in bands of about a tenth of a second, so that a desktop's watchdog does not reset the GPU, and
// so that the run can show progress and be cancelled. A run that is known to be shorter goes out whole.
#include <algorithm>
#include <cmath>

#include "driver/clock.hpp"
#include "shaders/launch.hpp"

namespace kernelc::runtime {

namespace {

constexpr double band_seconds = 0.1;
/// The first cells of a grid may be far cheaper than the rest, so bands grow by no more than this.
constexpr double max_growth = 8;
/// A flush takes a few microseconds, which is little beside a run of this length.
constexpr double flush_seconds = 1e-4;

class Bands {
 public:
  Bands(Engine& engine, Dispatch& dispatch)
      : engine_(engine), driver_(*engine.driver), dispatch_(dispatch), groups_(driver_.begin(dispatch)) {}

  void send_all(const Run& run, Pace& pace, double operations) {
    // Loops whose length depends on the data defeat any estimate, so a shader's first large run is always timed. So is
    // one that would be long if its time had grown as its arguments have.
    const bool trusted = pace.seconds_per_operation > 0;
    const double expected =
        expected_seconds(engine_.capabilities, pace, operations) * (trusted ? growth(pace.timed_call, run.call) : 1);
    if (run.sample != 0) {
      send_sample(run.sample);
    } else if (expected <= band_seconds && (trusted || total_ < 4 * least_)) {
      send(total_);
    } else if (!engine_.capabilities.can_time) {
      send_untimed(static_cast<double>(total_) * std::min(1.0, band_seconds / expected));
    } else {
      const double first = trusted ? static_cast<double>(total_) * band_seconds / expected : 0;
      pace = {send_timed(run, first) / std::max(operations, 1.0), run.call};
    }
    driver_.end(dispatch_);
    // A collective's first pass is its longest, and the device can work on it while the host prepares the next.
    if (run.purpose == Run::Purpose::helper && expected > flush_seconds) driver_.flush();
  }

 private:
  /// Sends the workgroups before number `end` that have not gone yet.
  void send(std::int64_t end) {
    const Reflection& reflection = *dispatch_.reflection;
    const std::int64_t most = reflection.scratch_groups != 0 ? reflection.scratch_groups : end;
    while (position_ < end) {
      // Each dispatch has the scratch buffer to itself.
      if (reflection.scratch_groups != 0 && position_ != 0) driver_.finish();
      const Subgrid subgrid =
          next_subgrid(groups_.count, engine_.capabilities.max_groups, position_, std::min(end - position_, most));
      for (std::size_t i = 0; i < reflection.uniforms.size(); ++i) {
        const Quantity& source = reflection.uniforms[i].source;
        if (source.kind != Quantity::Kind::first_invocation) continue;
        dispatch_.uniforms[i] = subgrid.first.at(source.axis) * reflection.workgroup.at(source.axis);
      }
      driver_.run(dispatch_, subgrid);
      position_ += volume(subgrid.count);
    }
  }

  /// Spreads the sample over the grid, since some parts may cost far more than others.
  void send_sample(std::int64_t groups) {
    const std::int64_t parts = std::clamp<std::int64_t>(groups / least_, 1, 7);
    for (std::int64_t part = 0; part < parts; ++part) {
      position_ = (total_ - groups) * (2 * part + 1) / (2 * parts) + groups * part / parts;
      send(position_ + groups * (part + 1) / parts - groups * part / parts);
    }
  }

  void send_untimed(double size) {
    while (position_ < total_) {
      send(std::min(total_, position_ + std::max(least_, static_cast<std::int64_t>(size))));
      if (position_ < total_) driver_.flush();
    }
  }

  /// Returns the seconds that the run took, less any that the driver spent compiling in the first band.
  double send_timed(const Run& run, double size) {
    const auto& on_progress = engine_.shared.options.on_progress;
    driver_.finish();
    const auto started = Clock::now();
    double first_seconds = 0;
    std::int64_t first_groups = 0;
    bool shown = false;
    while (position_ < total_) {
      throw_if_cancelled(engine_, run);
      const std::int64_t left = total_ - position_;
      std::int64_t count = std::max(least_, static_cast<std::int64_t>(std::min(size, static_cast<double>(left))));
      if (left - count < least_) count = left;

      const auto band_started = Clock::now();
      send(position_ + count);
      driver_.finish();
      const double seconds = seconds_since(band_started);
      size = static_cast<double>(count) * std::min(max_growth, band_seconds / seconds);
      if (first_groups == 0) {
        first_groups = count;
        first_seconds = seconds;
      }
      shown = shown || (position_ < total_ && seconds_since(started) > band_seconds);
      if (shown && on_progress && run.purpose == Run::Purpose::run) {
        const Run::Piece piece = run.piece.value_or(Run::Piece{});
        on_progress(piece.progress_before + piece.share * static_cast<double>(position_) / static_cast<double>(total_));
        engine_.owes_progress = run.piece.has_value();
      }
    }
    if (first_groups == total_) return first_seconds;
    const double later_share = static_cast<double>(total_ - first_groups) / static_cast<double>(total_);
    return (seconds_since(started) - first_seconds) / later_share;
  }

  Engine& engine_;
  Driver& driver_;
  Dispatch& dispatch_;
  Groups groups_;
  std::int64_t total_ = volume(groups_.count);
  std::int64_t least_ = least_band(engine_.capabilities, groups_.invocations);
  std::int64_t position_ = 0;
};

}  // namespace

std::int64_t least_band(const Capabilities& capabilities, std::int64_t invocations) {
  return divide_up<std::int64_t>(capabilities.info.software ? 1 << 12 : 1 << 18, invocations);
}

double expected_seconds(const Capabilities& capabilities, const Pace& pace, double operations) {
  if (pace.seconds_per_operation > 0) return operations * pace.seconds_per_operation;
  constexpr double cpu_operations_per_second = 2e9;
  constexpr double gpu_operations_per_second = 1e12;
  return operations / (capabilities.info.software ? cpu_operations_per_second : gpu_operations_per_second);
}

double growth(const Call& before, const Call& now) {
  double most = 1;
  const auto compare = [&](const auto& old_values, const auto& new_values) {
    for (std::size_t i = 0; i < old_values.size(); ++i) {
      const auto value = std::abs(static_cast<double>(new_values[i]));
      if (std::isfinite(value)) most = std::max(most, value / std::fmax(1, std::abs(old_values[i])));
    }
  };
  compare(before.output, now.output);
  for (std::size_t i = 0; i < before.arguments.size(); ++i) {
    compare(before.arguments[i].shape, now.arguments[i].shape);
    compare(before.arguments[i].values, now.arguments[i].values);
  }
  return most;
}

Subgrid next_subgrid(const Extent& groups, const Extent& max_groups, std::int64_t position, std::int64_t budget) {
  Subgrid subgrid{.first = {position % groups[0], position / groups[0] % groups[1], position / groups[0] / groups[1]}};
  for (std::size_t axis = 0; axis < groups.size(); ++axis) {
    subgrid.count.at(axis) = std::min({groups.at(axis) - subgrid.first.at(axis), budget, max_groups.at(axis)});
    if (subgrid.count.at(axis) < groups.at(axis)) break;
    budget /= groups.at(axis);
  }
  return subgrid;
}

void run_in_bands(Engine& engine, Dispatch& dispatch, const Run& run, Pace& pace, double operations) {
  Bands(engine, dispatch).send_all(run, pace, operations);
}

}  // namespace kernelc::runtime
