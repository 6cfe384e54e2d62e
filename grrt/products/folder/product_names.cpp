#include "grrt/products/folder/product_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <regex>

#include "base/files.hpp"
#include "grrt/config/config_text.hpp"

namespace slowlight {
namespace {

namespace fs = std::filesystem;
using enum Product::Kind;

struct NameRule {
  std::string_view subfolder;
  std::regex name;  ///< its groups are the frame and the frequency
  Product::Kind kind;
};

const std::vector<NameRule>& name_rules() {
  const auto image = [](const std::string& stem, const std::string& extensions) {
    return std::regex(stem + R"(_([-+.e\d]+GHz)\.(?:)" + extensions + ")");
  };
  static const std::vector<NameRule> rules{
      {"frames", image(R"(frame_(\d{5,6}))", "h5"), kFrame},
      {"pictures", image(R"(frame_(\d{5,6}))", "png"), kPicture},
      {"fits", image(R"(frame_(\d{5,6}))", "fits"), kFits},
      {"floors", std::regex(R"((\d{1,6})\.f32)"), kComparisonNote},
      {"", image("average()", "h5|png|fits"), kAverage},
      {"", image("movie()", "mp4|gif"), kMovie},
      {"", std::regex(R"((?:lightcurve|spectrum|survey|ratios)\.csv|report\.json|comparison\.(?:json|csv|md|tex))"),
       kTable},
      {"", std::regex(R"(measures\.(?:json|h5))"), kMeasures},
      {"", std::regex(R"(library\.(?:csv|md|tex))"), kLibrary},
      {"", std::regex(R"(run\.yaml)"), kRecord},
      {"", std::regex(R"(capture\.h5)"), kCapture},
      {"", std::regex(R"(seconds_per_frame\.txt)"), kComparisonNote}};
  return rules;
}

}  // namespace

std::vector<Product> products_in(const fs::path& folder) {
  std::vector<Product> products;
  for (const std::string_view subfolder : {"", "frames", "pictures", "fits", "floors"}) {
    std::error_code absent;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder / subfolder, absent)) {
      const bool is_partial = entry.path().extension() == kPartialSuffix;
      const std::string name = is_partial ? entry.path().stem() : entry.path().filename();
      for (const NameRule& rule : name_rules()) {
        if (std::smatch parts; rule.subfolder == subfolder && std::regex_match(name, parts, rule.name)) {
          products.push_back(
              {entry.path(), rule.kind, parts.length(1) > 0 ? std::stoi(parts.str(1)) : 0, parts.str(2), is_partial});
        }
      }
    }
  }
  std::ranges::sort(products, {}, &Product::path);
  return products;
}

bool is_made_by(const Product& product, const RenderConfig& config, int frame_count) {
  const fs::path extension = (product.is_partial ? product.path.stem() : product.path).extension();
  const bool has_format = extension == ".h5" || (extension == ".png" && config.pictures) ||
                          (extension == ".fits" && config.fits) ||
                          extension == fmt::format(".{}", word_of(config, "movie"));
  return has_format && product.frame < frame_count && (product.kind != kAverage || frame_count > 1) &&
         std::ranges::count(config.frequencies_hz, product.frequency, frequency_label) > 0;
}

bool begins_like_ours(const fs::path& path) {
  static const std::map<std::string, std::regex> beginnings{
      {"lightcurve.csv", std::regex("frame,time_M,time_s,frequency_Hz,I_Jy,")},
      {"spectrum.csv", std::regex("frequency_Hz,I_Jy,Q_Jy,U_Jy,V_Jy,early_share,")},
      {"survey.csv", std::regex(".*frequency_Hz,.*I_Jy,Q_Jy,U_Jy,V_Jy,early_share,.*,folder\n")},
      {"report.json", std::regex(R"(\{\n  "device": .*\n  "frames": .*\n  "seconds": .*\n  "passes": )")},
      {"comparison.json", std::regex(R"(\{\n "models": \[\n  \{\n   "name": .*\n   "folder": )")},
      {"comparison.csv", std::regex("model,frequency_GHz,blur_uas,variant,")},
      {"comparison.md", std::regex("NRMSE against the reference, each")},
      {"comparison.tex", std::regex("% NRMSE against the reference, each")},
      {"ratios.csv", std::regex("Model,GHz,Blur,Archive,dt,")},
      {"measures.json", std::regex(R"(\{"blur_uas":)")},
      {"library.csv", std::regex(".*mass_unit_g,verdict,")},
      {"library.md", std::regex(R"(.*\| verdict \|)")},
      {"library.tex", std::regex(R"(.*\n.*\n.*& verdict &)")},
      {".h5", std::regex(".HDF")},
      {".png", std::regex(".PNG")},
      {".fits", std::regex("SIMPLE  =")},
      {".gif", std::regex("GIF8")},
      {".mp4", std::regex(R"([^]{4}ftyp)")}};
  auto found = beginnings.find(path.filename());
  found = found != beginnings.end() ? found : beginnings.find(path.extension());
  if (std::error_code absent; found == beginnings.end() || !fs::is_regular_file(path, absent)) {
    return false;
  }
  std::string text(1024, ' ');
  std::ifstream(path, std::ios::binary).read(text.data(), std::ssize(text));
  return std::regex_search(text, found->second, std::regex_constants::match_continuous);
}

int frame_digits(int frame_count) { return frame_count > 100'000 ? 6 : 5; }

fs::path frame_path(const fs::path& folder, int frame, int frame_count, std::string_view frequency) {
  return folder / "frames" / fmt::format("frame_{:0{}}_{}.h5", frame, frame_digits(frame_count), frequency);
}

fs::path floor_sample_path(const fs::path& folder, int frame) {
  return folder / "floors" / fmt::format("{}.f32", frame);
}

fs::path encoded_archive_path(const fs::path& folder, const std::string& profile) {
  return folder / "encoded" / (profile + ".ddc");
}

fs::path dump_digests_path(const fs::path& encoded_archive) {
  return fs::path(encoded_archive).replace_extension("dumps");
}

}  // namespace slowlight
