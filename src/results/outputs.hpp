#pragma once

#include "results/json.hpp"
#include "results/report.hpp"
#include "results/writer.hpp"

#include <functional>

namespace gbench {

enum class Format : std::uint8_t { table, csv, json, markdown };

struct Destination {
  Format format = Format::table;
  /// Empty for stdout.
  fs::path path{};
};

/// The file that `-o` names, with {host} and {rank} expanded. Throws UsageError.
Destination file_destination(std::string pattern);

std::string host_name();

/// Every destination of a run. Opening it is what first touches the files.
class Outputs {
public:
  Outputs(const std::vector<Destination>& destinations, Schema schema, Report report,
          const std::function<Context()>& context);

  /// Numbers the row. If one destination fails, the others still get it.
  void add(Row row);
  void finish();

private:
  struct Output {
    std::unique_ptr<Sink> sink;
    std::unique_ptr<Writer> writer{};
    bool broken = false;
  };

  void for_each_output(const std::function<void(Output&)>& action);

  Schema schema_;
  std::vector<Output> outputs_;
  std::int64_t rows_ = 0;
};

} // namespace gbench
