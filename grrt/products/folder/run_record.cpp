#include "grrt/products/folder/run_record.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/errors.hpp"
#include "grrt/products/folder/frame_renumbering.hpp"

namespace slowlight {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kOtherSettings = "results that were made with other settings";

/// More are allowed, since the usual cadences depend on the length of the input.
bool keeps_variants(const CompareConfig& earlier, const CompareConfig& later) {
  const auto keeps = [](const auto& old, const auto& now) {
    return now.size() >= old.size() && std::equal(old.begin(), old.end(), now.begin());
  };
  return keeps(earlier.cadences_tg, later.cadences_tg) && keeps(earlier.archives, later.archives) &&
         keeps(earlier.profiles, later.profiles) && (later.fast_light || !earlier.fast_light);
}

}  // namespace

void require_usable_output(const fs::path& folder, const fs::path& input) {
  std::error_code absent;
  if (fs::exists(folder) && (!fs::is_directory(folder) || fs::equivalent(folder, input, absent))) {
    throw InputError(fmt::format("cannot write to '{}': it is {}. Set `output` to another folder.", folder.string(),
                                 fs::is_directory(folder) ? "the input" : "a file"));
  }
}

void refuse_other_results(const fs::path& folder, std::string_view what) {
  throw InputError(fmt::format("'{}' holds {}. Set `output` to another folder, or pass --overwrite to replace them.",
                               folder.string(), what));
}

RunRecord::RunRecord(const RenderConfig& config, Fit& fit, const FluidCatalog& catalog, Front front, bool overwrite)
    : config_(config),
      fit_(fit),
      catalog_(catalog),
      front_(front),
      starts_afresh_(overwrite),
      run_key_(checksum(bytes_of(to_yaml(config, kImages | (front == Front::kCompare ? kComparison : 0))))),
      files_(config.output, overwrite) {
  require_usable_output(config.output, config.input);
  inspect();
}

void RunRecord::claim(const Team& team) {
  if (!lock_) {
    lock_ = std::make_unique<FolderLock>(config_.output, team, run_key_);
    if (team.count > 1 && !team.launch.empty()) {
      launch_ = fmt::format("{} {}\n", team.launch, run_key_);
    }
    catch_up();
  }
}

void RunRecord::catch_up() {
  if (starts_afresh_ && !launch_.empty() && fs::exists(launch_path())) {
    starts_afresh_ = read_text(launch_path(), 4096) != launch_;
  }
  if (!is_resumed_ || stamp_of(record_copy_path(config_.output)) != seen_record_) {
    inspect();
  }
}

/// What the folder holds that this run cannot continue.
std::optional<std::string> RunRecord::find_obstacle(const FolderContents& contents,
                                                    std::span<const double> times_tg) const {
  if (front_ == Front::kReplay) {  // it has only some pixels, so it must not take the place of a render
    return "earlier results";
  }
  if (!contents.models.empty()) {
    return fmt::format("the results of several models, such as '{}'", contents.models[0]);
  }
  if (!contents.run) {
    return fmt::format("{}, or whose run.yaml was edited or lost", kOtherSettings);
  }
  const RenderConfig& earlier = contents.run->config;
  if (contents.run->is_comparison() != (front_ == Front::kCompare)) {
    return "the results of another command";
  }
  if (const FluxTarget& flux = earlier.fitted.flux;
      flux.is_set() && config_.plasma.flux.is_set() && flux != config_.plasma.flux) {
    return fmt::format("{}, such as a `plasma.{}` of {}", kOtherSettings, flux.jansky > 0 ? "flux" : "accretion_rate",
                       format_target(flux));
  }
  if (const Key* key = contents.run->first_change_in(config_)) {
    const std::string value = fmt::format("{}", fmt::join(key->value_in(earlier).words, ", "));
    return value.empty() ? fmt::format("{}, without `{}`", kOtherSettings, key->name)
                         : fmt::format("{}, such as `{}: {:.200}`", kOtherSettings, key->leaf(), value);
  }
  if (front_ == Front::kCompare && !keeps_variants(earlier.compare, config_.compare)) {
    return fmt::format("{} of `compare`", kOtherSettings);
  }
  if (const FolderContents::StoredFrame* stray = find_stray_frame(contents, times_tg)) {
    return fmt::format("{} of `frames`, such as frame {} at t = {:.3f} M", kOtherSettings, stray->file.frame,
                       stray->time_tg);
  }
  return std::nullopt;
}

void RunRecord::inspect() {
  if (starts_afresh_) {
    return;
  }
  seen_record_ = stamp_of(record_copy_path(config_.output));
  FolderContents contents(files_, front_ == Front::kCompare);
  follow_restored_times(contents, config_, catalog_);
  const std::vector<double> times_tg = frame_times_tg(config_.frames);
  const std::optional<std::string> obstacle = find_obstacle(contents, times_tg);
  // Where there are no locks, a record without frames may be that of a run that has only begun.
  if (obstacle && (contents.has_results() || (contents.run && lock_ && !lock_->is_held()))) {
    if (contents.run && contents.run->is_comparison() && front_ != Front::kCompare) {
      throw InputError(fmt::format(
          "'{}' holds a model of a comparison. Repeat or extend that with `slowlight compare`, or set `output` to "
          "another folder.",
          config_.output.string()));
    }
    refuse_other_results(config_.output, *obstacle);
  }
  is_resumed_ = has_other_frames_ = fit_.is_extended = false;
  fit_.flux = config_.plasma.flux;
  if (!obstacle && contents.run) {
    resume(contents, *contents.run, times_tg);
  }
  require_no_users_files(contents, static_cast<int>(times_tg.size()));
}

void RunRecord::resume(const FolderContents& contents, const EarlierRun& run, std::span<const double> times_tg) {
  const RenderConfig& earlier = run.config;
  const bool has_other_frames = !std::ranges::equal(frame_times_tg(earlier.frames), times_tg);
  const bool has_grown = earlier.fitted.flux.is_set() && (has_other_frames || earlier.fitted.is_extended);
  if (has_grown && !contents.has_results()) {
    return;  // a new fit costs no frame
  }
  is_resumed_ = true;
  has_other_frames_ = has_other_frames;
  fit_ = run.fit();
  // A capture renders every frame again, and so is free to correct the mass unit.
  fit_.is_extended = has_grown && front_ != Front::kCapture;
  if (front_ == Front::kRender && std::ranges::count(contents.ours, Product::Kind::kCapture, &Product::kind) > 0) {
    earlier_capture_ = earlier.capture;
  }
}

void RunRecord::require_no_users_files(const FolderContents& contents, int frame_count) const {
  std::vector<fs::path> in_the_way;
  for (const Product& product : contents.users) {
    if (would_write(product, frame_count)) {
      in_the_way.push_back(product.path);
    }
  }
  for (const std::string& profile : front_ == Front::kCompare ? config_.compare.profiles : std::vector<std::string>()) {
    const fs::path archive = encoded_archive_path(config_.output, profile);
    if (fs::exists(archive) && !fs::exists(dump_digests_path(archive)) &&
        !(contents.run && std::ranges::count(contents.run->config.compare.profiles, profile) > 0)) {
      in_the_way.push_back(archive);
    }
  }
  files_.refuse(in_the_way);
}

bool RunRecord::would_write(const Product& product, int frame_count) const {
  using enum Product::Kind;
  const fs::path name = product.is_partial ? product.path.stem() : product.path.filename();
  if (product.kind == kRecord) {
    return product.is_partial || !users_record_describes_run();
  }
  if (front_ == Front::kCompare && product.path.parent_path() == config_.output) {
    return false;
  }
  switch (product.kind) {
    case kCapture:
      return front_ == Front::kCapture;
    case kComparisonNote:
      return front_ == Front::kCompare;
    case kMeasures:
      return true;
    case kLibrary:
      return front_ == Front::kRender && config_.choices.empty() && !config_.constraints.empty();
    case kTable:
      return name == "lightcurve.csv" || (name == "spectrum.csv" && config_.frequencies_hz.size() > 1) ||
             (name == "report.json" && front_ == Front::kRender && config_.choices.empty());
    default:
      return is_made_by(product, config_, frame_count);
  }
}

/// A run.yaml that the user wrote or edited stays as it is, so long as rendering it would repeat this run.
bool RunRecord::users_record_describes_run() const {
  const fs::path path = config_.output / kRecordName;
  if (front_ == Front::kReplay || !fs::is_regular_file(path)) {
    return false;
  }
  try {
    Reporter silent;
    const RenderConfig users = resolve(read_render_config(path, {}, silent), catalog_).config;
    const bool takes_fit = users.plasma.flux.is_set() && users.plasma.flux == fit_.flux;
    return first_difference(takes_fit ? with_fit(users, fit_) : users, with_fit(config_, fit_),
                            kPixels | (front_ == Front::kCapture ? kCapturedRays : 0)) == nullptr &&
           frame_times_tg(users.frames) == frame_times_tg(config_.frames) &&
           (front_ != Front::kCompare ||
            (keeps_variants(users.compare, config_.compare) && keeps_variants(config_.compare, users.compare)));
  } catch (const InputError&) {
    return false;
  }
}

void RunRecord::prepare_folder() {
  FolderContents contents(files_, front_ == Front::kCompare);
  follow_restored_times(contents, config_, catalog_);
  if (!is_resumed_) {
    for (const std::string& model : contents.models) {
      remove_model(config_.output / model);
    }
    fs::remove(model_list_path(config_.output));
    std::vector<fs::path> inputs = config_.compare.archives;
    inputs.push_back(config_.input);
    contents.remove_replay();
    contents.remove_results(inputs);
  } else if (has_other_frames_) {
    contents.remove_products_of_frames();
    renumber_frames(contents, frame_times_tg(config_.frames));
  }
  contents.start_list();
}

std::string RunRecord::text() const {
  RenderConfig recorded = with_fit(config_, fit_);
  if (is_resumed_) {
    recorded.capture = earlier_capture_.value_or(config_.capture);
  }
  if (front_ == Front::kCompare) {  // which puts its models in OUTPUT/comparison/NAME
    recorded.output = config_.output.parent_path().parent_path();
  }
  return front_ == Front::kCompare ? fmt::format("{}{}{}", kRecordHeading, kCompareNote, to_yaml(recorded, ~0U))
                                   : fmt::format("{}{}", kRecordHeading, to_yaml(recorded, ~unsigned{kComparison}));
}

void RunRecord::write() {
  ensure(lock_ != nullptr, "a folder is claimed before it is written");
  if (!is_resumed_ || has_other_frames_ || !files_.has_list()) {
    prepare_folder();
  }
  const std::string record = text();
  const fs::path path = config_.output / kRecordName;
  const bool keeps_users = !files_.is_ours(path) && users_record_describes_run();
  if (!keeps_users) {
    files_.require_replaceable(path);
  }
  publish_text(record_copy_path(config_.output), record, Durability::kAtomic);
  if (!keeps_users) {
    files_.publish(path, bytes_of(record));
  }
  if (starts_afresh_ && !launch_.empty()) {
    publish_text(launch_path(), launch_, Durability::kAtomic);
  } else if (starts_afresh_) {
    fs::remove(launch_path());
  }
  mark_as_written();
}

void RunRecord::mark_as_written() {
  starts_afresh_ = has_other_frames_ = false;
  is_resumed_ = true;
  seen_record_ = stamp_of(record_copy_path(config_.output));
}

}  // namespace slowlight
