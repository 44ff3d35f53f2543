#pragma once

#include "results/row.hpp"

#include <map>
#include <string_view>

namespace gbench::analyze {

/// What the columns of result files mean. A file does not say, so this comes from the catalogue.
class Glossary {
public:
  struct Term {
    Column column;
    /// Numbers in one family and text in another, as `axis` is.
    bool mixed = false;
  };

  Glossary();
  void add(const std::string& family, const Schema& schema);

  /// In any letter case, and with spaces or underscores for hyphens. Null if it is unknown.
  [[nodiscard]] const Term* find(std::string_view name) const;
  /// The column as that family has it: `axis` is tuning in STREAM, and a stencil's problem.
  [[nodiscard]] const Column& in_family(const std::string& family, const Column& column) const;

private:
  std::map<std::string, Term> terms_;
  std::map<std::pair<std::string, std::string>, Column> by_family_;
};

} // namespace gbench::analyze
