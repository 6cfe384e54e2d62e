#include "bench/bench_input.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include "codec/encode/encode_dumps.hpp"
#include "fluid/dumps/dump_writer.hpp"

namespace slowlight {
namespace {

namespace fs = std::filesystem;

constexpr int kSparseStates = 5;

std::string dump_name(int state) { return fmt::format("torus.out0.{:05}.phdf", state); }

}  // namespace

fs::path BenchInput::write_dumps(const std::string& name, int first_state, int stride, int count, bool deflated) const {
  fs::path folder = folder_ / name;
  fs::remove_all(folder);
  make_folder(folder);
  for (int index = 0; index < count; ++index) {
    const int state = first_state + index * stride;
    const int original = first_state + index * stride % SyntheticFlow::kPeriodStates;
    const double time = state * SyntheticFlow::kCadenceTg;
    if (original == state) {
      write_kharma_dump(folder / dump_name(state), flow_.simulation(), time, flow_.state(state), deflated);
    } else {
      write_linked_dump(folder / dump_name(state), flow_.simulation(), time, dump_name(original));
    }
    reporter_.progress("Generating", (index + 1.0) / count, fmt::format("{} of {} {}", index + 1, count, name));
  }
  return folder;
}

fs::path BenchInput::sparse_dumps(double span_tg) const {
  return write_dumps("sparse-dumps", 0, kSparseStates,
                     static_cast<int>(span_tg / (kSparseStates * SyntheticFlow::kCadenceTg)) + 2, false);
}

fs::path BenchInput::deflated_dumps(int first_state, int count) const {
  return write_dumps("deflated-dumps", first_state, kSparseStates, count, true);
}

fs::path BenchInput::dense_dumps(int first_state, int count) const {
  return write_dumps("dense-dumps", first_state, 1, count, false);
}

fs::path BenchInput::archive(double span_tg) const {
  fs::path folder = folder_ / "flow.ddc";
  const EncodeOptions options{.threads = threads_};
  const int gop = options.settings.gop;
  const int distinct = SyntheticFlow::kPeriodStates / gop;
  for (int group = 0; group < distinct; ++group) {  // one GOP's dumps at a time, to spare the disk
    const fs::path dumps = dense_dumps(group == 0 ? 0 : group * gop + 1, group == 0 ? gop + 1 : gop);
    encode_dumps(find_dumps(dumps, reporter_), folder, options, reporter_);
    fs::remove_all(dumps);
  }
  Manifest manifest = Archive(folder).manifest();
  for (int group = distinct; manifest.times_tg.back() < span_tg; ++group) {
    fs::create_hard_link(folder / group_file_name(group % distinct), folder / group_file_name(group));
    fs::create_hard_link(folder / anchor_file_name(group % distinct + 1), folder / anchor_file_name(group + 1));
    manifest.groups.push_back(manifest.groups[group % distinct]);
    manifest.anchors.push_back(manifest.anchors[group % distinct + 1]);
    manifest.anchor_states.push_back((group + 1) * gop);
    for (int state = group * gop + 1; state <= (group + 1) * gop; ++state) {
      manifest.times_tg.push_back(state * SyntheticFlow::kCadenceTg);
    }
  }
  publish_text(folder / kManifestName, manifest_text(manifest), Durability::kAtomic);
  return folder;
}

void evict_from_page_cache(const fs::path& folder) {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const OpenFile file(entry.path(), O_RDONLY);
    file.flush_to_disk();
    posix_fadvise(file.descriptor(), 0, 0, POSIX_FADV_DONTNEED);
  }
}

}  // namespace slowlight
