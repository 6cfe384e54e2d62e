#include "grrt/products/unlisted_results.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <regex>

#include "base/text.hpp"

namespace slowlight {
namespace {

bool matches(std::string_view text, const std::regex& form) {
  constexpr std::size_t kLongest = 4096;  // the matcher takes stack for each letter
  return text.size() <= kLongest && std::regex_match(text.begin(), text.end(), form);
}

bool has_only_first_release_items(const hdf5::File& file) {
  static const std::regex names(
      "/(Ftot(_early|_unpol)?|Ladv|Mdot(Edd)?|nuLnu(_unpol)?|pol|tau|unpol|n[012](/delay|/pol)?|"
      "maps(/(B|delay|faraday_depth|n_e|optical_depth|radius|theta_e))?|"
      "fluid_header(/(a|gam|metric|n[123]|geom(/(dx[123]|startx[123]|(eks|mks|mmks|wks)(/(a|hslope|mks_smooth|"
      "poly_alpha|poly_xt|r_eh|r_in|r_out|lin_frac|smoothness))?))?))?|"
      "header(/(clock|digest|dsource|evpa_0|field_config|freqcgs|githash|light|scale|sigma_cut|t|version|"
      "camera(/([dn][xy]|fov[xy](_dsource)?|(r|phi|rot|theta)cam|x|[xy]off))?|"
      "electrons(/(beta_crit|rhigh|rlow|type|tp_over_te))?|units(/(L|M|T|Thetae)_unit)?))?)");
  for (std::vector<std::string> groups{""}; !groups.empty();) {
    const std::string group = groups.back() + "/";
    groups.pop_back();
    for (const std::string& child : file.children(group)) {
      if (!matches(group + child, names) || file.has_attributes(group + child)) {
        return false;
      }
      if (!file.is_dataset(group + child)) {
        groups.push_back(group + child);
      }
    }
  }
  return !file.has_attributes("/");
}

/// The file has Stokes I twice, and its sum.
bool has_consistent_pixels(const hdf5::File& file) {
  constexpr std::size_t kValues = 5;
  const std::vector<float> polarized = file.values<float>({"pol"});
  const std::vector<float> intensity = file.values<float>({"unpol"});
  if (polarized.size() != kValues * intensity.size()) {
    return false;
  }
  double sum = 0;
  for (std::size_t pixel = 0; pixel < intensity.size(); ++pixel) {
    if (polarized[kValues * pixel] != intensity[pixel]) {
      return false;
    }
    sum += intensity[pixel];
  }
  const auto flux_jy = file.value<double>({"Ftot"});
  return std::abs(sum * file.value<double>({"header/scale"}) - flux_jy) <= 1e-6 * std::abs(flux_jy);
}

}  // namespace

bool is_unedited_first_release_image(const hdf5::File& file) {
  return std::ranges::all_of(std::array{"header/digest", "header/t", "header/scale", "Ftot", "pol", "unpol"},
                             [&](const char* name) { return file.has({name}); }) &&
         has_only_first_release_items(file) && has_consistent_pixels(file);
}

bool has_only_our_lines(const std::string& name, std::string_view text, const std::string& last_column) {
  static const std::map<std::string, std::regex> forms = [&] {
    const std::string number = R"((-?\d[-+.e\d]*|nan))";
    const std::string cell = R"(("([^"]|"")*"|[^",]*))";
    const std::string measures = "I_Jy,Q_Jy,.*,(Mdot_Msun_yr|" + last_column + ")";
    const std::string caption =
        "(NRMSE against.*under|twice its.*largest.|NRMSE of each.*archive.|The reference of.*are|those of.*dumps.)";
    const std::string brackets = R"( *[\[\]{}]+,?)";
    const std::string report_keys =
        "device|frames|seconds|passes|samples_per_ray|bytes_read|input_bytes|tiles_decoded|peak_host_bytes|"
        "peak_gpu_bytes|error_budget";
    return std::map<std::string, std::regex>{
        {"lightcurve.csv", std::regex("frame,.*" + measures + "|" + number + "(," + number + "){15,}")},
        {"spectrum.csv", std::regex("frequency_Hz," + measures + "|" + number + "(," + number + "){12,}")},
        {"survey.csv", std::regex(".*" + measures + ",folder|.*(," + number + "){12}," + cell)},
        {"comparison.csv",
         std::regex("model,frequency_GHz,.*,seconds|" + cell + "(," + number + "){2}," + cell + ",.*")},
        {"library.csv", std::regex(".*,folder|.*,(passes|fails|not measured|not excluded)," + cell)},
        {"library.md", std::regex(R"(\|.*\||Each cell has.*source\.)")},
        {"library.tex",
         std::regex(R"(% Each cell has.*source\.|\\hline|\\(begin|end)\{tabular\}(\{[lr]*\})?|.* \\\\)")},
        {"ratios.csv", std::regex("Model,GHz,.*,Max|.*(," + number + "){7}")},
        {"comparison.md", std::regex(caption + R"(|\|.*\|)")},
        {"comparison.tex", std::regex("% " + caption + R"(|\\hline|\\(begin|end)\{tabular\}(\{[lr]*\})?|.* \\\\)")},
        {"comparison.json", std::regex(brackets + R"(| +("\w+": )?(".*"|[-+.\w\[\]{}]+),?)")},
        {"report.json", std::regex(brackets + "|  \"(" + report_keys + ")\": .*|      .*")}};
  }();
  const auto form = forms.find(name);
  const std::vector<std::string_view> lines = split(text, '\n');
  const auto has_as_many_columns = [&](std::string_view line) {
    return !name.ends_with(".csv") || std::ranges::count(line, '"') > 0 ||
           std::ranges::count(line, ',') == std::ranges::count(lines[0], ',');
  };
  return form != forms.end() && std::ranges::all_of(lines, [&](std::string_view line) {
           return line.empty() || (matches(line, form->second) && has_as_many_columns(line));
         });
}

}  // namespace slowlight
