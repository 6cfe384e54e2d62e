#pragma once

// What the tests of `base` and `kernels` may use, since they link without the rest.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/reporter.hpp"
#include "kernels/platform/device.hpp"

namespace slowlight {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;

class TempFolder : public ScratchFolder {
 public:
  TempFolder() : ScratchFolder(fs::temp_directory_path(), "slowlight-test-") {}
  fs::path operator/(const fs::path& name) const { return path() / name; }
};

class Notes : public Reporter {
 public:
  void note(const std::string& message) override { text += message + "\n"; }
  void warn(const std::string& message) override { note(message); }

  std::string text;
};

/// The message of the InputError that `action` throws.
template <class Action>
std::string refusal(const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(nothing was refused)";
}

/// Runs on the CPU's vectors, on one lane, and on CUDA if there is a GPU.
class OnEachBackend : public testing::TestWithParam<Backend> {
 protected:
  void SetUp() override {
    if (const auto obstacle = GetParam() == Backend::kCuda ? Device::cuda_obstacle() : std::nullopt) {
      GTEST_SKIP() << "no GPU: " << *obstacle;
    }
  }
};
inline std::string backend_name(const testing::TestParamInfo<Backend>& info) {
  return std::array{"Simd", "OneLane", "Cuda"}[static_cast<int>(info.param)];
}
#define SLOWLIGHT_ON_EACH_BACKEND(Suite)                                                                    \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::Values(Backend::kCpu, Backend::kCpuOneLane, Backend::kCuda), \
                           backend_name)

}  // namespace slowlight
