// One flow on ten levels of Cartesian blocks, as AthenaK's runs have them, and on a uniform spherical grid.

#include <fcntl.h>
#include <fmt/format.h>

#include "base/parallel_for.hpp"
#include "bench/bench.hpp"
#include "fluid/dumps/dump_writer.hpp"
#include "fluid/readers/athenak_file.hpp"
#include "kernels/spacetime/cartesian.hpp"

namespace slowlight {
namespace {

namespace fs = std::filesystem;

constexpr int kLevels = 10;
constexpr int kBlocksAcross = 8;  ///< on each level; the middle four are refined
constexpr float kReachRg = 1024;

/// A disc with a spiral wave. The vectors are in (r, theta, phi).
std::array<float, kChannels> disc_at(const SphericalPlace<float>& at) {
  const float r = std::max(at.radius, 1.F);
  const float disc = fast_exp(-2 * square(at.cos_theta / std::max(at.sin_theta, 0.01F)));
  const float wave = at.sin_theta * fast_cos(3 * fast_atan2(at.azimuth.imag, at.azimuth.real) + 5 * fast_log2(r));
  const float density = (disc + 1e-5F) / r * (1 + 0.6F * wave);
  const float orbit = 1 / (r * std::sqrt(r) + 2);
  return {density,
          0.5F * density / r,
          0.3F / r,
          0,
          0.7F * orbit,
          at.cos_theta / (r * r),
          0.2F * wave / (r * r),
          -0.4F * at.cos_theta / (r * r)};
}

std::vector<BlockHead> nested_blocks(int size) {
  std::vector<BlockHead> heads;
  for (int at = 0; at < kLevels * kBlocksAcross * kBlocksAcross * kBlocksAcross; ++at) {
    BlockHead head{.range = {2, size + 1, 2, size + 1, 2, size + 1}, .level = at >> 9};
    const double width = std::ldexp(2 * kReachRg / kBlocksAcross, -head.level);
    bool is_refined = head.level + 1 < kLevels;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const int from_middle = (at >> 3 * axis & 7) - kBlocksAcross / 2;
      is_refined = is_refined && from_middle >= -2 && from_middle < 2;
      head.location[axis] = (kBlocksAcross / 2 << head.level) + from_middle;
      head.bounds[2 * axis] = from_middle * width;
      head.bounds[2 * axis + 1] = (from_middle + 1) * width;
    }
    if (!is_refined) {
      heads.push_back(head);
    }
  }
  return heads;
}

/// As [variable][cell], in the order of the channels.
std::vector<float> block_values(const BlockHead& head, int size, float spin) {
  const int cells = size * size * size;
  std::vector<float> values(static_cast<std::size_t>(kChannels) * cells);
  for (int cell = 0; cell < cells; ++cell) {
    const auto centre = [&](std::size_t axis, int index) {
      return static_cast<float>(
          std::lerp(head.bounds[2 * axis], head.bounds[2 * axis + 1], (index % size + 0.5) / size));
    };
    const SphericalPlace<float> at =
        spherical_place<float>(spin, {centre(0, cell), centre(1, cell / size), centre(2, cell / size / size)});
    std::array<float, kChannels> primitives = disc_at(at);
    for (const int first : {2, 5}) {
      const RayPoint<float> point{.radius = at.radius,
                                  .sin_theta = at.sin_theta,
                                  .cos_theta = at.cos_theta,
                                  .velocity = {primitives[first], primitives[first + 1], primitives[first + 2]},
                                  .azimuth = at.azimuth};
      const Vec3<float> vector = cartesian_motion(spin, point).rate;
      std::ranges::copy(std::array{vector.x, vector.y, vector.z}, &primitives[first]);
    }
    for (int channel = 0; channel < kChannels; ++channel) {
      values[channel * cells + cell] = primitives[channel];
    }
  }
  return values;
}

void write_nested_dump(const fs::path& path, const Simulation& like, int size) {
  std::string deck =
      fmt::format("<coord>\ngeneral_rel = true\na = {}\n<mhd>\ngamma = {}\n", like.coordinates.spin, like.gamma);
  for (int axis = 1; axis <= 3; ++axis) {
    deck += fmt::format("<mesh>\nnx{0} = {1}\nx{0}min = -{2}\nx{0}max = {2}\n<meshblock>\nnx{0} = {3}\n", axis,
                        kBlocksAcross * size, kReachRg, size);
  }
  publish_with(path, Durability::kAtomic, [&](const OpenFile& file) {
    file.append(bytes_of(fmt::format(
        "{}1.1\n  size of preheader=5\n  time=0\n  cycle=0\n  size of location=8\n  size of variable=4\n  number of "
        "variables=8\n  variables:  dens  eint  velx  vely  velz  bcc1  bcc2  bcc3  \n  header offset={}\n{}",
        kAthenakSignature, deck.size(), deck)));
    for (const BlockHead& head : nested_blocks(size)) {
      const std::vector<float> values = block_values(head, size, static_cast<float>(like.coordinates.spin));
      file.append({reinterpret_cast<const std::uint8_t*>(&head), sizeof(head)});
      file.append({reinterpret_cast<const std::uint8_t*>(values.data()), values.size() * sizeof(float)});
    }
  });
}

void write_uniform_dump(const fs::path& path, const Simulation& simulation, int threads) {
  const Index3& cells = simulation.cells;
  std::vector<float> values(kChannels * volume(cells));
  parallel_for(static_cast<std::size_t>(cells[0]) * cells[1], threads, [&](std::size_t ring) {
    const double x1 = simulation.centre(0, static_cast<double>(ring % cells[0]));
    const auto row = ring / cells[0];
    const Coordinates::Theta theta = simulation.coordinates.theta(x1, simulation.centre(1, static_cast<double>(row)));
    const auto single = [](double value) { return static_cast<float>(value); };
    for (int around = 0; around < cells[2]; ++around) {
      const double phi = simulation.centre(2, around);
      std::array primitives = disc_at({single(std::exp(x1)),
                                       single(std::sin(theta.value)),
                                       single(std::cos(theta.value)),
                                       {single(std::cos(phi)), single(std::sin(phi))}});
      for (const int first : {2, 5}) {
        primitives[first] /= single(std::exp(x1));
        primitives[first + 1] = single((primitives[first + 1] - theta.by_x1 * primitives[first]) / theta.by_x2);
      }
      for (std::size_t channel = 0; channel < kChannels; ++channel) {
        values[(channel * cells[2] + around) * cells[0] * cells[1] + ring] = primitives[channel];
      }
    }
  });
  write_kharma_dump(path, simulation, 0, values);
}

}  // namespace

void bench_mesh(const BenchContext& context, BenchReport& report) {
  const Simulation& simulation = context.input.simulation();
  const int size = std::max(simulation.cells[2] / kBlocksAcross, 2);
  const std::array paths{context.folder / "uniform.phdf", context.folder / "nested.bin"};
  write_uniform_dump(paths[0], simulation, Device(Backend::kCpu, context.options.threads).threads());
  write_nested_dump(paths[1], simulation, size);
  report["blocks"] = fmt::format("{} of {}^3", nested_blocks(size).size(), size);
  for (const fs::path& path : paths) {
    RenderConfig config = paper_config(context, path, 1);
    config.light = Light::kFast;
    config.frames = {};
    config.plasma.r_max_rg.reset();
    report["pixels"] = config.camera.width = config.camera.height = std::min(config.camera.width, 256);
    BenchReport row = measure_process(context, path.stem().string(), config, false);
    Device device(Backend::kCpu,
                  config.threads);  // a GPU's launches overlap the rest, and so have no time of their own
    const RenderStatistics transfer = time_transfer(config, device);
    row["cpu_ns_per_sample_and_thread"] = 1e9 * transfer.transfer_seconds * device.threads() / transfer.samples[0];
    row.erase("cold_s_per_frame");
    report["results"].push_back(row);
  }
}

}  // namespace slowlight
