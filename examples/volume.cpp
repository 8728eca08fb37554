// Ray-marches a 256³ 16-bit volume through a brick atlas and an indirection table. Bricks stream in between frames,
// and a second kernel blends the frames with no download between.
//
//   build/examples/volume examples/volume.js volume.png [WIDTH HEIGHT]
#include <algorithm>
#include <chrono>
#include <iostream>
#include <kernelc/kernelc.hpp>
#include <string>
#include <vector>

namespace {

using namespace kernelc;

constexpr int bricks_across = 8;
constexpr int slot_side = 34;
constexpr int bricks_per_frame = 32;
constexpr int settled_frames = 16;

struct Brick {
  Axes position;
  HostArray voxels;
};

Axes position_of(int index, int scale) {
  return {index / (bricks_across * bricks_across) * scale, index / bricks_across % bricks_across * scale,
          index % bricks_across * scale};
}

/// Stands in for a scan on disk: the bricks that are not empty, in the host's memory.
std::vector<Brick> load_bricks(const Device& device, const std::string& kernels) {
  const Kernel scan = device.load(kernels, {.kernel = "scan", .result = Element::u32});
  std::vector<Brick> bricks;
  for (int index = 0; index < bricks_across * bricks_across * bricks_across; ++index) {
    const Axes at = position_of(index, 1);
    const auto levels = scan(Grid{slot_side, slot_side, slot_side}, at[2], at[1], at[0]).download<std::uint32_t>();
    if (std::ranges::max(levels) == 0) continue;
    HostArray voxels(Element::u16, {slot_side, slot_side, slot_side});
    for (std::size_t i = 0; i < levels.size(); ++i) voxels.set(i, levels[i]);
    bricks.push_back({at, voxels});
  }
  return bricks;
}

class Renderer {
 public:
  Renderer(const Device& device, const std::string& kernels, int width, int height, int slots)
      : grid_(width, height),
        march_(device.load(kernels, {.kernel = "march"})),
        blend_(device.load(kernels, {.kernel = "blend"})),
        atlas_(device.filled(
            Element::u16,
            {position_of(slots - 1, slot_side)[0] + slot_side, bricks_across * slot_side, bricks_across * slot_side},
            0)),
        table_(device.filled(Element::u16, {bricks_across, bricks_across, bricks_across}, 0)),
        mean_(device.filled(Element::f32, {height, width, 3}, 0)) {}

  /// Does not block. The table holds a brick's slot plus one, and 0 where there is none.
  void add(const Brick& brick) {
    atlas_.upload_async(brick.voxels, position_of(slots_used_, slot_side));
    HostArray entry(Element::u16, {1, 1, 1});
    entry.set(0, ++slots_used_);
    table_.upload_async(entry, brick.position);
    frames_blended_ = 0;  // Earlier frames lack this brick.
  }

  const Array& draw() {
    mean_ = blend_(grid_, mean_, march_(grid_, atlas_, table_), 1.0 / ++frames_blended_);
    return mean_;
  }

  [[nodiscard]] const Array& picture() const { return mean_; }

 private:
  Grid grid_;
  Kernel march_;
  Kernel blend_;
  Array atlas_;
  Array table_;
  Array mean_;
  int slots_used_ = 0;
  int frames_blended_ = 0;
};

template <class Frame>
double median_ms(std::size_t frames, const Frame& frame) {
  std::vector<double> times(frames);
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    frame().wait();
    time = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(times);
  return times[frames / 2];
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3 && argc != 5) throw Error("usage: volume KERNELS.js OUT.png [WIDTH HEIGHT]");
  const int width = argc == 5 ? std::stoi(argv[3]) : 1920;
  const int height = argc == 5 ? std::stoi(argv[4]) : 1080;

  const Device device;
  const std::vector<Brick> bricks = load_bricks(device, argv[1]);
  Renderer renderer(device, argv[1], width, height, static_cast<int>(bricks.size()));

  auto next = bricks.begin();
  const double streaming = median_ms((bricks.size() + bricks_per_frame - 1) / bricks_per_frame, [&] {
    for (int i = 0; i < bricks_per_frame && next != bricks.end(); ++i) renderer.add(*next++);
    return renderer.draw();
  });
  const double settled = median_ms(settled_frames, [&] { return renderer.draw(); });

  write_array(argv[2], renderer.picture().download());
  std::cout << device.info().name << ", " << width << " x " << height << ", " << bricks.size() << " bricks\n"
            << "median frame: " << streaming << " ms while " << bricks_per_frame << " bricks a frame stream in, "
            << settled << " ms after\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
