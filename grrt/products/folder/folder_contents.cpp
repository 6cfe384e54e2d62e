#include "grrt/products/folder/folder_contents.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>
#include <set>

#include "base/errors.hpp"
#include "base/hdf5/hdf5.hpp"
#include "base/text.hpp"
#include "grrt/measure/measures.hpp"
#include "grrt/products/capture/capture_reader.hpp"
#include "grrt/products/folder/folder_lock.hpp"
#include "grrt/products/image_seal.hpp"
#include "grrt/products/unlisted_results.hpp"

namespace slowlight {
namespace {

namespace fs = std::filesystem;
using enum Product::Kind;

std::string text_if_any(const fs::path& path) {
  constexpr std::size_t kMostBytes = std::size_t{1} << 28;
  std::error_code absent;
  return fs::is_regular_file(path, absent) && fs::file_size(path) <= kMostBytes ? read_text(path, kMostBytes) : "";
}

std::optional<EarlierRun> parse_record(const fs::path& path, const std::string& record) {
  if (!record.starts_with(kRecordHeading)) {
    return std::nullopt;
  }
  try {
    Reporter silent;
    return EarlierRun{read_render_config({path, record}, {}, silent)};
  } catch (const InputError&) {
    return std::nullopt;
  }
}

/// Whether the record has no line but those that its settings give, and so no note of the user's.
bool is_as_written(const std::string& record, const EarlierRun& run) {
  const std::string ours = fmt::format("{}{}{}", kRecordHeading, kCompareNote, to_yaml(run.config, ~0U));
  const std::vector<std::string_view> lines = split(ours, '\n');
  return std::ranges::all_of(split(record, '\n'),
                             [&](std::string_view line) { return std::ranges::count(lines, line) > 0; });
}

/// Version 0.1.0 began a frame's digest with the checksum of its record's first part.
std::string first_release_digest(const std::string& record) {
  const std::size_t end = std::min(record.find("\ncompare:\n"), record.find("\ndevice: ")) + 1;
  std::string images = record.substr(kRecordHeading.size(), end - kRecordHeading.size());
  if (const std::size_t note = images.find("  # fitted to "); note != std::string::npos) {
    images.erase(note, images.find('\n', note) - note);
  }
  return fmt::format("{:016x}", checksum(bytes_of("0.1.0" + images)));
}

std::vector<Product> products_of_variants(const fs::path& folder) {
  static const std::regex variant("reference|fast_light|cadence_.*|archive_.*");
  std::vector<Product> products;
  for (std::error_code absent; const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
    if (std::regex_match(entry.path().filename().string(), variant)) {
      std::ranges::copy_if(products_in(entry.path()), std::back_inserter(products),
                           [](const Product& product) { return product.kind != kRecord; });
    }
  }
  return products;
}

void remove_if_empty(const fs::path& folder) {
  if (std::error_code not_empty; fs::is_directory(fs::symlink_status(folder))) {
    fs::remove(folder, not_empty);
  }
}

}  // namespace

std::string settings_digest(const RenderConfig& config) {
  return fmt::format("{:016x}", checksum(bytes_of(SLOWLIGHT_VERSION + to_yaml(config, kPixels))));
}

std::vector<double> frame_times_tg(const FramesConfig& frames) {
  std::vector<double> times = frames.times_tg;
  for (int frame = 0; frame < frames.count.value_or(0); ++frame) {
    times.push_back(frames.start_tg.value_or(0) + frame * frames.step_tg.value_or(0));
  }
  return times;
}

// Files are listed before the record is read. A team writes its record first, so none of its files is seen without it.
FolderContents::FolderContents(OwnFiles& files, bool has_variants) : files_(files) {
  const fs::path& folder = files.folder();
  std::vector<Product> products = products_in(folder);
  const std::vector<Product> of_variants = products_of_variants(folder);
  has_list_ = files.has_list();
  const bool has_copy = fs::exists(record_copy_path(folder));
  const std::string record = text_if_any(has_copy ? record_copy_path(folder) : folder / kRecordName);
  run = parse_record(folder / kRecordName, record);
  if (has_variants || (run && run->is_comparison())) {
    products.insert(products.end(), of_variants.begin(), of_variants.end());
  }
  std::vector<Product> rest;
  for (const Product& product : products) {
    if (product.kind != kFrame || product.is_partial || !read_frame(product)) {
      rest.push_back(product);
    }
  }
  // Without the copy, only the frames can tell whether run.yaml has been edited.
  if (run && !has_copy && !frames.empty()) {
    const std::array digests{settings_digest(run->config), first_release_digest(record)};
    if (std::ranges::none_of(frames, [&](const StoredFrame& frame) {
          return frame.digest.starts_with(digests[0]) || frame.digest.starts_with(digests[1]);
        })) {
      run.reset();
    }
  }
  const auto recorded_frames = run ? std::ssize(frame_times_tg(run->config.frames)) : 0;
  for (const Product& product : rest) {
    const bool is_damaged_frame = product.kind == kFrame && product.frame < recorded_frames;
    if (is_damaged_frame || is_ours(product)) {
      ours.push_back(product);
    } else if (fs::exists(fs::symlink_status(product.path))) {
      users.push_back(product);
    }
  }
  find_models();
}

/// False if the file is not HDF5, or is damaged.
bool FolderContents::read_frame(const Product& product) {
  try {
    const ImageState state = state_of_image(product.path);
    if (state == ImageState::kDamaged) {
      return false;
    }
    if (state == ImageState::kAsWritten) {
      const hdf5::File file = hdf5::File::open(product.path);
      frames.push_back({product, file.value<double>({"header/t"}), file.text({"header/digest"})});
    }
    (state == ImageState::kAsWritten ? ours : users).push_back(product);
    return true;
  } catch (const hdf5::Error&) {
    return false;
  }
}

bool FolderContents::is_ours(const Product& product) const {
  if (product.is_partial || product.kind == kComparisonNote) {
    return has_list_ || run;
  }
  if (has_list_ || product.kind == kFrame) {
    return files_.is_ours(product.path);
  }
  if (product.kind == kCapture) {
    return begins_like_ours(product.path) && is_capture_file(product.path);
  }
  if (product.kind == kRecord) {
    return run && is_as_written(text_if_any(product.path), *run);
  }
  if (product.kind == kTable || product.kind == kLibrary) {
    return begins_like_ours(product.path) &&
           has_only_our_lines(product.path.filename(), text_if_any(product.path), Measures::heading().back());
  }
  if (product.path.filename() == "measures.json") {
    const std::string text = text_if_any(product.path);
    return begins_like_ours(product.path) && text.find('\n') + 1 == text.size() && text.ends_with("]}\n");
  }
  if (product.kind == kAverage && product.path.extension() == ".h5") {
    return state_of_image(product.path) == ImageState::kAsWritten;
  }
  // The pictures and movies of others begin as ours do.
  const bool is_likely = product.kind == kMovie ? run && is_made_by(product, run->config, 1) : run || !frames.empty();
  return is_likely && begins_like_ours(product.path);
}

void FolderContents::find_models() {
  const fs::path& folder = files_.folder();
  const std::string list = text_if_any(model_list_path(folder));
  std::string tables;  // version 0.1.0 named its models only there
  for (const char* name : {"survey.csv", "comparison.json"}) {
    tables += list.empty() && begins_like_ours(folder / name) ? text_if_any(folder / name) : "";
  }
  const auto is_named = [&](const std::string& name) {
    return ("\n" + list).find("\n" + name + "\n") != std::string::npos ||
           std::ranges::any_of(std::array{"," + name + "\n", ",\"" + name + "\"\n", "\"folder\": \"" + name + '"'},
                               [&](const std::string& mention) { return tables.find(mention) != std::string::npos; });
  };
  for (std::error_code absent; const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
    if (const std::string name = entry.path().filename();
        is_named(name) && (fs::exists(record_copy_path(entry.path())) || fs::exists(entry.path() / kRecordName))) {
      models.push_back(name);
    }
  }
  std::ranges::sort(models);
}

bool FolderContents::has_results() const {
  return !models.empty() || std::ranges::any_of(ours, [](const Product& product) {
    return product.kind != kRecord && !product.is_partial;
  });
}

void FolderContents::start_list() const {
  std::vector<fs::path> paths;
  for (const Product& product : ours) {
    if (!product.is_partial && product.kind != kFrame && product.kind != kComparisonNote && fs::exists(product.path)) {
      paths.push_back(product.path);
    }
  }
  files_.start_list(paths);
}

void FolderContents::remove_replay() const {
  const fs::path folder = files_.folder() / "replay";
  std::optional<EarlierRun> replay = parse_record(folder / kRecordName, text_if_any(record_copy_path(folder)));
  if (run && replay && std::ranges::count(ours, kCapture, &Product::kind) > 0) {
    replay->config.maps = run->config.maps;
    if (run->first_change_in(replay->config) == nullptr) {
      remove_model(folder);
    }
  }
}

void FolderContents::remove_results(std::span<const fs::path> inputs) const {
  std::set<fs::path, std::greater<>> subfolders;  // the inner ones first
  for (const std::string& profile : run ? run->config.compare.profiles : std::vector<std::string>()) {
    const fs::path archive = encoded_archive_path(files_.folder(), profile);
    if (std::error_code absent;
        std::ranges::none_of(inputs, [&](const fs::path& input) { return fs::equivalent(input, archive, absent); })) {
      fs::remove(dump_digests_path(archive));
      fs::remove_all(archive);
      subfolders.insert(archive.parent_path());
    }
  }
  for (const Product& product : ours) {
    if (product.kind != kRecord) {
      fs::remove(product.path);
      subfolders.insert(product.path.parent_path());
    }
  }
  for (const fs::path& subfolder : subfolders) {
    if (subfolder != files_.folder()) {
      remove_if_empty(subfolder);
      if (subfolder.parent_path() != files_.folder()) {
        remove_if_empty(subfolder.parent_path());
      }
    }
  }
}

void FolderContents::remove_products_of_frames() const {
  for (const Product& product : ours) {
    if (product.kind == kAverage || product.kind == kPicture || product.kind == kFits || product.kind == kMovie ||
        product.kind == kMeasures || product.kind == kLibrary) {
      fs::remove(product.path);
    }
  }
}

void FolderContents::remove_record() const {
  for (const Product& product : ours) {
    if (product.kind == kRecord) {
      fs::remove(product.path);
    }
  }
  fs::remove(record_copy_path(files_.folder()));
}

void remove_model(const fs::path& folder) {
  if (!fs::exists(folder)) {
    return;
  }
  {
    const FolderLock lock(folder, Team(), 0);
    OwnFiles files(folder, true);
    const FolderContents contents(files, false);
    contents.remove_results();
    contents.remove_record();
  }
  fs::remove(folder / FolderTurn::kLockName);
  fs::remove_all(notes_folder(folder));
  remove_if_empty(folder);
}

}  // namespace slowlight
