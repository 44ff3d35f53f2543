#pragma once

#include "gbench/errors.hpp"
#include "run/steps.hpp"

namespace gbench {

/// Reports the points that are not ok on stderr, and works out the exit code.
class StatusReporter {
public:
  explicit StatusReporter(bool skip_failures) : skip_failures_(skip_failures) {}

  void report(const std::string& place, const std::string& state, const std::string& reason,
              int failure_code = exit_code::failure);
  [[nodiscard]] int exit_code() const { return exit_code_; }

private:
  bool skip_failures_;
  std::string last_reported_;
  std::int64_t skips_ = 0;
  int exit_code_ = 0;
};

/// Takes a run's rows to its outputs. Making one replaces what their files held.
class Recorder {
public:
  /// `kept_rows` are in the file that is resumed.
  Recorder(const Request& request, const Steps& steps, Machine& machine, Schema schema,
           OutputFiles* files = nullptr, std::int64_t kept_rows = 0);

  void record(const Step& step, Row row);
  /// Passes a row of the resumed file to the other outputs and the exit code.
  void replay(const Step& step, Row row);

  /// Forwards to Outputs::add_appendix.
  void add_appendix(const std::string& key, const Schema& schema, const std::vector<Row>& rows) {
    outputs_.add_appendix(key, schema, rows);
  }

  /// Completes the outputs after `work`, or before passing on what it throws. Returns the exit
  /// code.
  int finish_after(const std::function<void()>& work);

private:
  void note(const Step& step, Row& row, const std::string& origin);

  const Request& request_;
  Outputs outputs_;
  StatusReporter reporter_;
};

} // namespace gbench
