#include "grrt/products/folder/model_set.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "grrt/products/folder/run_record.hpp"

namespace slowlight {
namespace {

/// `model` is not resolved yet, so what it leaves open does not count.
bool is_same_model(RenderConfig model, const EarlierRun& earlier) {
  model.frames = earlier.config.frames;
  model.light = earlier.config.light;
  model.plasma.r_max_rg = model.plasma.r_max_rg ? model.plasma.r_max_rg : earlier.config.plasma.r_max_rg;
  return earlier.first_change_in(model) == nullptr;
}

}  // namespace

std::vector<RenderConfig> in_earlier_folders(const std::filesystem::path& folder, std::vector<RenderConfig> models) {
  OwnFiles files(folder, false);
  const FolderContents survey(files, false);
  for (const std::string& name : survey.models) {
    if (std::ranges::count(models, folder / name, &RenderConfig::output) > 0) {
      continue;
    }
    OwnFiles model_files(folder / name, false);
    const std::optional<EarlierRun> run = FolderContents(model_files, false).run;
    const auto same = std::ranges::find_if(models, [&](const RenderConfig& model) {
      return run && !std::ranges::binary_search(survey.models, model.output.filename().string()) &&
             is_same_model(model, *run);
    });
    if (same != models.end()) {
      same->output = folder / name;
    }
  }
  return models;
}

ModelSet::ModelSet(std::filesystem::path folder, std::span<const RenderConfig> models, std::set<std::string> tables,
                   bool overwrite)
    : tables_(std::move(tables)), overwrite_(overwrite), files_(std::move(folder), overwrite) {
  for (const RenderConfig& model : models) {
    models_.insert(model.output.filename());
  }
  inspect();
}

void ModelSet::inspect() {
  if (overwrite_) {
    return;
  }
  const FolderContents contents(files_, false);
  const auto is_table = [&](const Product& product) {
    return tables_.contains(product.is_partial ? product.path.stem() : product.path.filename());
  };
  for (const std::string& model : contents.models) {
    if (!models_.contains(model)) {
      refuse_other_results(files_.folder(), fmt::format("the results of other models, such as '{}'", model));
    }
  }
  for (const Product& product : contents.ours) {
    if (!is_table(product) && product.kind != Product::Kind::kRecord && product.kind != Product::Kind::kLibrary &&
        !product.is_partial) {
      refuse_other_results(files_.folder(), "results that were made with other settings, for a single model");
    }
  }
  std::vector<std::filesystem::path> in_the_way;
  for (const Product& product : contents.users) {
    if (is_table(product)) {
      in_the_way.push_back(product.path);
    }
  }
  files_.refuse(in_the_way);
}

void ModelSet::claim(const Team& team, std::uint64_t run_key) {
  lock_ = std::make_unique<FolderLock>(files_.folder(), team, run_key);
  inspect();
}

void ModelSet::write() {
  const FolderContents contents(files_, false);
  for (const std::string& model : contents.models) {
    if (!models_.contains(model)) {
      remove_model(files_.folder() / model);
    }
  }
  if (overwrite_) {
    contents.remove_replay();
    contents.remove_results();
  }
  contents.remove_record();  // that of a single model
  publish_text(model_list_path(files_.folder()), fmt::format("{}\n", fmt::join(models_, "\n")), Durability::kAtomic);
  contents.start_list();
}

}  // namespace slowlight
