// Reading ahead, and handing anchors on, must change no value and hide no fault.

#include "codec/decode/open_fluid.hpp"
#include "codec/format/byte_io.hpp"
#include "grrt/render/renderer.hpp"
#include "tests/support/support.hpp"

namespace slowlight {
namespace {

class AnnouncedLoads : public OnEachBackend {
 protected:
  void SetUp() override {
    OnEachBackend::SetUp();
    if (!IsSkipped()) {
      write_synthetic_run(work / "dumps", {32, 16, 8}, 16, 5);
      encode(work / "dumps", work / "run.ddc", {.gop = 5});
      device = std::make_unique<Device>(GetParam(), 4);
    }
  }

  /// [state][tile], each with all its channels.
  std::map<std::pair<int, int>, std::vector<float>> load(FluidSource& source, const LoadRequest& request) const {
    std::map<std::pair<int, int>, std::vector<float>> cells;
    source.load(request, [&](const LoadedPart& part) {
      const PrimitiveTiles& tiles = part.primitives;
      for (int at = 0; at < tiles.tile_count * tiles.state_count; ++at) {
        const auto [state, slot] = std::div(at, tiles.tile_count);
        std::vector<float>& values = cells[{part.first_state + state, request.tiles[part.first_slot + slot]}];
        values.resize(std::size_t{kChannels} * kMostTileCells);
        device->download(values.data(), tiles.values + slot * tiles.tile_stride + state * tiles.state_stride,
                         values.size() * sizeof(float));
      }
    });
    source.settle();
    return cells;
  }

  std::unique_ptr<FluidSource> open(const char* name) { return open_fluid(work / name, *device, silent); }

  /// Changes a word of the second group's first stream, under checksums that are right.
  void spoil_a_stream() const {
    const Archive archive(work / "run.ddc");
    const FileId id{false, 1};
    const std::unique_ptr<UnitFile> file = archive.open(id);
    std::vector<Unit> units;
    for (int tile = 0; tile < 16; ++tile) {
      file->read_units(0, {&tile, 1}, units.emplace_back(file->unit_words(0, tile)).data());
      units.back()[kChannels] ^= 0x0110;
    }
    const PartHeader& part = file->header().parts[0];
    EncodedFile spoilt{{file->header().steps}};
    spoilt.add_part({part.coding, part.frequencies}, units);
    Manifest manifest = archive.manifest();
    manifest.groups[1] = write_unit_file(archive.path_of(id), spoilt, zstd_decompress(file->read_records(), 1 << 24));
    publish_text(work / "run.ddc" / kManifestName, manifest_text(manifest), Durability::kAtomic);
  }

  TempFolder work;
  Reporter silent;
  std::unique_ptr<Device> device;
  const std::vector<LoadRequest> sweep{{{0, 5}, {0, 1, 2, 5, 9}}, {{5, 10}, {1, 3, 5, 9, 15}}, {{10, 15}, {3, 4, 9}}};
};

TEST_P(AnnouncedLoads, GiveWhatEachGivesAloneAndReadLess) {
  for (const char* input : {"dumps", "run.ddc"}) {
    SCOPED_TRACE(input);
    const std::unique_ptr<FluidSource> source = open(input);
    source->announce(sweep);
    std::size_t bytes_alone = 0;
    for (const LoadRequest& request : sweep) {
      const std::unique_ptr<FluidSource> fresh = open(input);
      const auto expected = load(*fresh, request);
      ASSERT_EQ(expected.size(), 6 * request.tiles.size());
      EXPECT_TRUE(load(*source, request) == expected);
      bytes_alone += fresh->counts().bytes;
    }
    EXPECT_LT(source->counts().bytes, bytes_alone);
  }
}

TEST_P(AnnouncedLoads, MayBeSkippedRepeatedOrAnnouncedAgain) {
  for (const char* input : {"dumps", "run.ddc"}) {
    const std::unique_ptr<FluidSource> source = open(input);
    for (const std::vector<int>& order : {std::vector{1, 2}, {0, 2}, {0, 0, 1}, {0, 1}}) {
      source->announce(sweep);
      for (const int index : order) {
        EXPECT_TRUE(load(*source, sweep[index]) == load(*open(input), sweep[index])) << input << index;
      }
    }
  }
}

TEST_P(AnnouncedLoads, AStreamThatDoesNotDecodeIsBlamedOnItsOwnFileAndMakesNoFrame) {
  const auto sound = load(*open("run.ddc"), sweep[2]);
  spoil_a_stream();
  const std::unique_ptr<FluidSource> source = open("run.ddc");
  source->announce(sweep);
  load(*source, sweep[0]);
  const auto names_it = AllOf(HasSubstr("000001.group"), HasSubstr("does not decode"));
  EXPECT_THAT(refusal([&] { load(*source, sweep[1]); }), names_it);
  EXPECT_TRUE(load(*source, sweep[2]) == sound);

  RenderConfig config = m87_config(work / "run.ddc", 4, 10);
  config.light = Light::kFast;
  config.frames = {.start_tg = 3.5, .count = 1};
  const Resolved model = resolve(config, source->catalog());
  Renderer renderer(*source, *device);
  renderer.plan({model.timeline, {view_of(model.config)}});
  int frames = 0;
  EXPECT_THAT(refusal([&] { renderer.render([&](std::vector<Frame>&&) { ++frames; }, silent); }), names_it);
  EXPECT_EQ(frames, 0);
}

SLOWLIGHT_ON_EACH_BACKEND(AnnouncedLoads);

}  // namespace
}  // namespace slowlight
