// UVFITS: random groups, and tables of antennas and of frequencies.

#include <fitsio.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "grrt/observe/uv_data.hpp"

namespace slowlight {
namespace {

class FitsFile {
 public:
  /// The name is not searched for CFITSIO's filters and addresses.
  explicit FitsFile(const std::filesystem::path& path) {
    call("its header", open_disk_file, std::filesystem::absolute(path).c_str());
  }
  FitsFile(const FitsFile&) = delete;
  FitsFile& operator=(const FitsFile&) = delete;
  ~FitsFile() {
    int ignored = 0;
    ffclos(file_, &ignored);
  }

  /// Calls one of CFITSIO's functions, with the file before the arguments and the status after them.
  template <class Function, class... Arguments>
  void call(std::string_view what, const Function& function, Arguments... arguments) {
    int status = 0;
    function(file_, arguments..., &status);
    if (status != 0) {
      std::array<char, FLEN_STATUS> cause{};
      ffgerr(status, cause.data());
      throw FileFault(
          fmt::format("{} cannot be read ({}), so the file is {}", what, cause.data(),
                      status == END_OF_FILE || status == READ_ERROR ? "truncated" : "damaged, or not UVFITS"));
    }
  }

  /// In the present header.
  double number(const std::string& key, double otherwise = kUnknown) {
    double value = 0;
    int status = 0;
    return ffgkyd(file_, key.c_str(), &value, nullptr, &status) == 0 ? value : otherwise;
  }
  std::string text(const std::string& key) {
    std::array<char, FLEN_VALUE> value{};
    int status = 0;
    ffgkys(file_, key.c_str(), value.data(), nullptr, &status);
    return std::string(trimmed(value.data()));
  }
  bool move_to(std::string table) {
    int status = 0;
    return ffmnhd(file_, BINARY_TBL, table.data(), 0, &status) == 0;
  }
  int column(std::string name) {
    int number = 0;
    call("the column " + name, ffgcno, CASEINSEN, name.data(), &number);
    return number;
  }

 private:
  static void open_disk_file(fitsfile*& file, const char* name, int* status) { ffdkopn(&file, name, READONLY, status); }

  fitsfile* file_ = nullptr;
};

struct FitsAxis {
  std::size_t length = 1, stride = 0;
  double first = kUnknown, step = 0;
};

struct GroupParameter {
  std::size_t place;
  double scale, zero;
};

/// How each group holds one baseline at one time.
class GroupLayout {
 public:
  explicit GroupLayout(FitsFile& file) {
    if (file.text("GROUPS") != "T" || file.number("NAXIS1") != 0) {
      throw FileFault("it is FITS without random groups, such as an image or FITS-IDI",
                      "Export the visibilities as UVFITS.");
    }
    const double pcount = file.number("PCOUNT", 0);
    const double gcount = file.number("GCOUNT", 0);
    if (!(gcount <= kMostUvPoints && pcount <= 999)) {
      throw FileFault(fmt::format("it passes the limit of {} rows, or of 999 parameters", kMostUvPoints),
                      "Average it, or split it.");
    }
    groups = static_cast<long>(gcount);
    parameter_count = static_cast<std::size_t>(pcount);
    for (int number = 2; number <= file.number("NAXIS"); ++number) {
      const auto item = [&](const char* key, double otherwise) {
        return file.number(fmt::format("{}{}", key, number), otherwise);
      };
      const double length = item("NAXIS", 0);
      if (!(length >= 1 && length * static_cast<double>(values) <= 1e7)) {
        throw FileFault(fmt::format("its axis {} has {:g} entries", number, length));
      }
      std::string name = file.text(fmt::format("CTYPE{}", number));
      name = name.empty() && number == 5 ? "IF" : name;  // the EHT's files leave it unnamed
      if (length > 1 && name != "COMPLEX" && name != "STOKES" && name != "FREQ" && name != "IF") {
        throw FileFault(
            fmt::format("its axis {} has {:g} entries, but is none of COMPLEX, STOKES, FREQ and IF", number, length));
      }
      axes_[name] = {static_cast<std::size_t>(length), values,
                     item("CRVAL", 0) + (1 - item("CRPIX", 1)) * item("CDELT", 1), item("CDELT", 1)};
      values *= static_cast<std::size_t>(length);
    }
    for (std::size_t place = 0; place < parameter_count; ++place) {
      const std::string name = file.text(fmt::format("PTYPE{}", place + 1));
      parameters_.emplace(name.substr(0, name.find('-')).substr(name.starts_with('_') ? 1 : 0),
                          GroupParameter{place, file.number(fmt::format("PSCAL{}", place + 1), 1),
                                         file.number(fmt::format("PZERO{}", place + 1), 0)});
    }
    for (const char* name : {"UU", "VV", "DATE", has("ANTENNA1") ? "ANTENNA2" : "BASELINE"}) {
      if (!has(name)) {
        throw FileFault(fmt::format("its groups lack the parameter {}", name));
      }
    }
    for (const char* name : {"COMPLEX", "STOKES", "FREQ"}) {
      if (!axes_.contains(name)) {
        throw FileFault(fmt::format("it lacks the axis {}", name));
      }
    }
    if (axis("COMPLEX").length != 3) {
      throw FileFault("its visibilities have no weights, as in a compressed file", "Export it with weights.");
    }
  }

  bool has(const std::string& parameter) const { return parameters_.contains(parameter); }
  FitsAxis axis(const std::string& name) const { return axes_.contains(name) ? axes_.at(name) : FitsAxis(); }
  /// Parameters of one name are added, as the two halves of a date are.
  double parameter(const std::string& name, const std::vector<double>& stored) const {
    double sum = 0;
    for (auto [part, end] = parameters_.equal_range(name); part != end; ++part) {
      sum += stored[part->second.place] * part->second.scale + part->second.zero;
    }
    return sum;
  }

  long groups = 0;
  std::size_t parameter_count = 0, values = 1;

 private:
  std::map<std::string, FitsAxis> axes_;
  std::multimap<std::string, GroupParameter> parameters_;
};

/// The places along the Stokes axis of I, or of the parallel hands whose mean it is.
std::vector<std::size_t> hands_of_intensity(const FitsAxis& stokes) {
  for (const std::array<double, 2> codes : {std::array{1.0, 1.0}, {-1.0, -2.0}, {-5.0, -6.0}}) {
    std::vector<std::size_t> places;
    for (std::size_t place = 0; place < stokes.length; ++place) {
      if (std::ranges::count(codes, stokes.first + static_cast<double>(place) * stokes.step) > 0) {
        places.push_back(place);
      }
    }
    if (!places.empty()) {
      return places;
    }
  }
  throw FileFault("it has neither Stokes I nor a parallel hand", "Export it with RR and LL, or with I.");
}

/// Returns the weighted mean of the frequencies, which are those of each band's channels. NaN if all are flagged.
double take_intensity(const GroupLayout& layout, std::span<const double> hertz, const std::vector<double>& values,
                      UvPoint& point) {
  const FitsAxis stokes = layout.axis("STOKES");
  const FitsAxis channels = layout.axis("FREQ");
  const FitsAxis bands = layout.axis("IF");
  const std::size_t part = layout.axis("COMPLEX").stride;
  std::complex<double> sum;
  double frequency_sum = 0;
  double variance = 0;
  double hands = 0;
  for (const std::size_t hand : hands_of_intensity(stokes)) {
    std::complex<double> weighted;
    double weighted_hz = 0;
    double weight = 0;
    for (std::size_t channel = 0; channel < hertz.size(); ++channel) {
      const double* value = &values[hand * stokes.stride + channel % channels.length * channels.stride +
                                    channel / channels.length * bands.stride];
      if (value[2 * part] > 0 && std::isfinite(value[0] + value[part] + value[2 * part])) {
        weighted += value[2 * part] * std::complex(value[0], value[part]);
        weighted_hz += value[2 * part] * hertz[channel];
        weight += value[2 * part];
      }
    }
    if (weight > 0) {
      sum += weighted / weight;
      frequency_sum += weighted_hz / weight;
      variance += 1 / weight;
      ++hands;
    }
  }
  point.intensity = sum / hands;
  point.sigma = std::sqrt(variance) / hands;
  return frequency_sum / hands;
}

std::array<double, 2> antennas_of(const GroupLayout& layout, const std::vector<double>& stored) {
  if (layout.has("ANTENNA1")) {
    return {layout.parameter("ANTENNA1", stored), layout.parameter("ANTENNA2", stored)};
  }
  // Its fraction is the subarray. Arrays of over 255 antennas have the second form.
  const double baseline = std::floor(layout.parameter("BASELINE", stored) + 1e-3);
  const auto [number, base] = baseline > 65536 ? std::pair(baseline - 65536, 2048) : std::pair(baseline, 256);
  return {std::floor(number / base), std::fmod(number, base)};
}

/// Returns each antenna's place in the table, by its number.
std::map<double, int> read_stations(FitsFile& file, std::vector<std::string>& names) {
  if (!file.move_to("AIPS AN")) {
    throw FileFault("it lacks the table of antennas (AIPS AN) that follows the visibilities, as when it is truncated");
  }
  std::map<double, int> places;
  const int name_column = file.column("ANNAME");
  const double row_bytes = file.number("NAXIS1");
  if (!(file.number("NAXIS2") <= 4096 && row_bytes <= 1e6)) {
    throw FileFault("its table of antennas is too large to be one");
  }
  for (int row = 1; row <= file.number("NAXIS2"); ++row) {
    std::vector<char> name(8 * static_cast<std::size_t>(row_bytes) + 512);
    char* text = name.data();
    double number = 0;
    file.call("the table of antennas", ffgcvs, name_column, row, 1, 1, nullptr, &text, nullptr);
    file.call("the table of antennas", ffgcvd, file.column("NOSTA"), row, 1, 1, 0, &number, nullptr);
    std::ranges::replace_if(name, [](char letter) { return letter != 0 && (letter < ' ' || letter > '~'); }, '?');
    places[number] = row - 1;
    names.emplace_back(trimmed(text));
  }
  return places;
}

/// Of each channel of each band.
std::vector<double> read_frequencies(FitsFile& file, const GroupLayout& layout) {
  std::vector<double> offsets(layout.axis("IF").length);
  if (file.move_to("AIPS FQ")) {
    file.call("the table of frequencies", ffgcvd, file.column("IF FREQ"), 1, 1, std::ssize(offsets), 0, offsets.data(),
              nullptr);
  } else if (offsets.size() > 1) {
    throw FileFault("it has several bands, but lacks the table of their frequencies (AIPS FQ)");
  }
  const FitsAxis channels = layout.axis("FREQ");
  std::vector<double> hertz(offsets.size() * channels.length);
  for (std::size_t index = 0; index < hertz.size(); ++index) {
    hertz[index] = channels.first + offsets[index / channels.length] +
                   static_cast<double>(index % channels.length) * channels.step;
  }
  const auto [lowest, highest] = std::ranges::minmax(hertz);
  if (!(lowest > 1e6 && std::isfinite(std::reduce(hertz.begin(), hertz.end())))) {
    throw FileFault("its frequency is not one in Hz");
  }
  if (highest > 1.05 * lowest) {
    throw FileFault("its channels span more than 5% of its frequency, which is too much to average",
                    "Export each band by itself.");
  }
  return hertz;
}

}  // namespace

UvData read_uvfits(const std::filesystem::path& path) {
  FitsFile file(path);
  const GroupLayout layout(file);
  UvData data;
  Target& target = data.target.emplace(Target{file.text("OBJECT"), file.number("OBSRA", layout.axis("RA").first),
                                              file.number("OBSDEC", layout.axis("DEC").first)});
  const std::map<double, int> places = read_stations(file, data.stations);
  target.frequency_hz = file.number("FREQ", layout.axis("FREQ").first);  // which is the one that ehtim takes
  const std::vector<double> hertz = read_frequencies(file, layout);
  data.frequency_hz = std::reduce(hertz.begin(), hertz.end()) / static_cast<double>(hertz.size());
  file.call("its header", ffmahd, 1, nullptr);
  std::vector<double> stored(layout.parameter_count);
  std::vector<double> values(layout.values);
  std::set<double> sources;
  for (long group = 1; group <= layout.groups; ++group) {
    const std::string row = fmt::format("its row {}", group);
    file.call(row, ffggpd, group, 1, std::ssize(stored), stored.data());
    file.call(row, ffgpvd, group, 1, std::ssize(values), 0, values.data(), nullptr);
    UvPoint point{};
    const double frequency_hz = take_intensity(layout, hertz, values, point);
    const auto [first, second] = antennas_of(layout, stored);
    if (first == second || std::isnan(frequency_hz)) {
      continue;
    }
    if (!std::isfinite(first + second) || !places.contains(first) || !places.contains(second)) {
      throw FileFault(fmt::format("{} joins the antennas {:g} and {:g}, and its table of antennas lacks one of them",
                                  row, first, second));
    }
    point = {layout.parameter("UU", stored) * frequency_hz,
             layout.parameter("VV", stored) * frequency_hz,
             layout.parameter("DATE", stored) - 2400000.5,
             places.at(first),
             places.at(second),
             point.intensity,
             point.sigma};
    if (!(std::hypot(point.u, point.v) < 1e4 * frequency_hz && std::abs(point.hours) < 1e7)) {
      throw FileFault(row + " has no usable date, or u and v that are not in seconds");
    }
    sources.insert(layout.parameter("SOURCE", stored));
    data.points.push_back(point);
  }
  if (data.points.empty() || sources.size() > 1) {
    throw FileFault(data.points.empty() ? "it has no visibility that is not flagged" : "it has several sources",
                    "Export one source, with its weights.");
  }
  // So far, the times are modified Julian dates.
  target.mjd = static_cast<int>(std::floor(std::ranges::min(data.points, {}, &UvPoint::hours).hours));
  std::ranges::for_each(data.points, [&](UvPoint& point) { point.hours = 24 * (point.hours - target.mjd); });
  return data;
}

}  // namespace slowlight
