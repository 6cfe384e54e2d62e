#include "codec/format/device_coding.hpp"

#include "codec/format/scale_regions.hpp"

namespace slowlight {

void DeviceCoding::assign(const CodecSettings& settings, const MeshPart& part, const PartCoding& coding,
                          const std::vector<PredictionStep>& steps) {
  steps_.assign(steps);
  if (coding.log_weights != log_weights_ || part.tiling != tiling_) {
    weights_.assign(expand_weights(coding.log_weights, part.tiling));
    log_weights_ = coding.log_weights;
    tiling_ = part.tiling;
  }
  channels_.clear();
  std::vector<float> scales;
  std::vector<int> terms;
  std::vector<std::pair<std::size_t, std::size_t>> starts;
  for (int channel = 0; channel < part.channel_count(); channel += channels_of(coding.rules[channel])) {
    starts.emplace_back(scales.size(), terms.size());
    channels_.push_back({coding.rules[channel],
                         channel,
                         part.tiling,
                         steps_.data(),
                         coding.largest_steps[channel],
                         weights_.data(),
                         static_cast<int>(log_weights_.size() / weight_count(part.tiling)),
                         {}});
    if (is_paper(coding.rules[channel])) {
      const ScaleRegions regions(settings, part, channel);
      channels_.back().scale_map.regions = regions.count;
      scales.insert(scales.end(), coding.scales[channel].begin(), coding.scales[channel].end());
      terms.insert(terms.end(), regions.terms.begin(), regions.terms.end());
    }
  }
  scales_.assign(scales);
  terms_.assign(terms);
  for (std::size_t index = 0; index < channels_.size(); ++index) {
    channels_[index].scale_map.scales = scales_.data() + starts[index].first;
    channels_[index].scale_map.terms = terms_.data() + starts[index].second;
  }
}

}  // namespace slowlight
