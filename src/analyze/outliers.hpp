#pragma once

#include "analyze/read/reader.hpp"

namespace gbench::analyze {

struct SlowDevice {
  /// The name includes the host.
  std::string name;
  /// The device takes longer than others of its model by this fraction.
  double slowdown;
  /// The detail names the point at which it is slowest, or says that the mean is slow.
  std::string detail;
};

struct Fleet {
  /// There is a row for each device and kind of finding: slow, failed, wrong or missing.
  Frame findings;
  std::size_t devices = 0;
  std::size_t outliers = 0;
  /// These devices share no point with another of their model, so their speed was not judged.
  std::size_t uncompared_devices = 0;
  /// Each warning of the rows has a line that names its devices. Devices with findings come first.
  Names warnings{};
  /// For each row of `findings`, this holds the warnings of its device.
  Series warnings_of_findings{};
  std::vector<SlowDevice> slow_devices{};
  std::size_t compared_devices = 0;
};

/// The frame must be standardized, and must have the column `file_number`. A file that names no
/// host counts as a host of its own. `threshold` is a fraction.
Fleet find_outliers(Frame frame, const std::vector<Source>& sources, const Names& empty_files,
                    const Glossary& glossary, double threshold);

} // namespace gbench::analyze
