#pragma once

#include "app/commands.hpp"
#include "codec/encode/archive_writer.hpp"

namespace slowlight {

/// What `encode` and `watch` share.
class EncodeArguments {
 public:
  void add_to(CLI::App& command, const std::string& dumps_help);
  EncodeOptions options() const;

  std::string dumps, archive;

 private:
  std::string profile_ = "adaptive";
  int gop_ = CodecSettings().gop;
  std::string bound_;
  std::optional<double> cadence_share_;
  std::vector<std::string> bits_, percentiles_, fields_;
  std::vector<int> tile_;
  GivenParameters given_;
  int threads_ = 0;
};

}  // namespace slowlight
