#pragma once

#include "results/row.hpp"
#include "results/sink.hpp"

#include <memory>

namespace gbench {

/// Turns rows into one format. Its memory does not grow with the number of rows.
class Writer {
public:
  Writer() = default;
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  virtual ~Writer() = default;

  virtual void add(const Row& row) = 0;
  /// See Outputs::add_appendix. Most formats have no place for an appendix.
  virtual void add_appendix(const std::string& /*key*/, const Schema& /*schema*/,
                            const std::vector<Row>& /*rows*/) {}
  virtual void finish() {}
};

} // namespace gbench
