#pragma once

#include "results/row.hpp"

#include <map>
#include <string_view>

namespace gbench::analyze {

/// The glossary says what the columns of result files mean. It learns from the catalogue, and from
/// the files of benchmarks that the catalogue lacks.
class Glossary {
public:
  struct Term {
    Column column;
    /// The column holds numbers in one family and text in another, as `axis` does.
    bool mixed = false;
  };

  Glossary();
  /// The benchmark must outlive the glossary.
  void add(const Benchmark& benchmark, const Schema& schema);
  /// Adds a column that the rows of any benchmark may have.
  void add_term(const Column& column);
  /// Records what a file says of a column in the rows of that path. The catalogue takes precedence.
  void learn(const std::string& path, const Column& column);

  /// Ignores letter case, and takes spaces or underscores for hyphens. Returns null for an unknown
  /// name.
  [[nodiscard]] const Term* find(std::string_view name) const;
  /// Returns the column as that family declares it: `axis` is a tuning option in STREAM, and a
  /// problem option in a stencil.
  [[nodiscard]] const Column& in_family(const std::string& family, const Column& column) const;

  /// Returns null for a path that the catalogue lacks.
  [[nodiscard]] const Benchmark* benchmark(const std::string& path) const;
  /// Returns the name of that path's main result, or an empty text if it is unknown.
  [[nodiscard]] std::string headline(const std::string& path) const;

private:
  std::map<std::string, const Benchmark*> benchmarks_;
  std::map<std::string, std::string> headlines_;
  std::map<std::string, Term> terms_;
  std::map<std::pair<std::string, std::string>, Column> by_family_;
};

} // namespace gbench::analyze
