#include "run/kept_rows.hpp"

#include "base/console.hpp"
#include "base/text.hpp"
#include "gbench/errors.hpp"
#include "results/csv.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

namespace gbench {
namespace {

bool has_column(const Schema& schema, const std::string& name) {
  return std::ranges::count(schema, name, &Column::name) > 0;
}

/// Whether the column is an option such as --kernels, which selects the rows and describes none of
/// them.
bool lists_rows(const std::vector<Job>& jobs, const Column& column) {
  return std::ranges::any_of(jobs, [&](const Job& job) {
    return std::ranges::any_of(job.benchmark().parameters, [&](const Parameter* parameter) {
      return parameter->type == Type::name_list && parameter->name == column.name;
    });
  });
}

void check_same_sweep(const EarlierRun& earlier, const std::vector<Job>& jobs,
                      const Schema& schema) {
  const auto refuse = [&](const std::string& reason) {
    throw UsageError("--resume: {} {}; name another file, or leave out --resume to replace it",
                     earlier.file.string(), reason);
  };
  for (const std::string& name :
       {column::benchmark, column::format_version, column::name, column::status}) {
    if (!has_column(earlier.columns, name)) {
      refuse(fmt::format("is not from a run of gbench, since it has no column {}", name));
    }
  }
  for (std::size_t place = 0; place < earlier.size(); ++place) {
    const Row row = earlier.row(place);
    const std::string path = row.text(column::benchmark);
    const auto job = std::ranges::find(jobs, lower(path),
                                       [](const Job& one) { return lower(one.benchmark().path); });
    if (job == jobs.end()) {
      refuse(fmt::format("is from a different benchmark, `{}`", path));
    }
    if (row.text(column::source_hash) != job->benchmark().source_hash) {
      refuse(fmt::format("is from another version of {}", job->benchmark().file));
    }
  }
  if (const bool tuned = has_column(earlier.columns, column::variant);
      tuned != has_column(schema, column::variant)) {
    refuse(fmt::format("is from a run {} --tune", tuned ? "with" : "without"));
  }
}

Value number_in(const std::string& text) {
  const char* end = text.data() + text.size();
  std::int64_t whole = 0;
  double real = NAN;
  std::from_chars(text.data(), end, real);
  const auto read = std::from_chars(text.data(), end, whole);
  return read.ec == std::errc{} && read.ptr == end ? Value{whole} : Value{real};
}

} // namespace

KeptRows::KeptRows(const std::optional<EarlierRun>& earlier, const std::vector<Job>& jobs,
                   Schema& schema, OutputFiles& files) {
  if (!earlier) {
    return;
  }
  earlier_ = *earlier;
  check_same_sweep(earlier_, jobs, schema);
  for (const Job& job : jobs) {
    for (const Parameter* parameter : parameters_of(job.benchmark())) {
      if (parameter->type == Type::real) {
        real_options_[job.benchmark().path].insert(parameter->name);
      }
    }
  }
  for (const Column& column : schema) {
    // An earlier release may have lacked an option, but not a part of the problem.
    const bool is_optional = column.kind == Kind::tuning || column.kind == Kind::measuring;
    if (column.kind != Kind::result && column.kind != Kind::context && column.name != column::row &&
        !lists_rows(jobs, column) && (!is_optional || has_column(earlier_.columns, column.name))) {
      identifying_columns_.push_back(column.name);
    }
    if (column.kind == Kind::problem) {
      problem_columns_.push_back(column.name);
    }
    if (column.numeric && jobs.front().benchmark().is_made_at_run_time) {
      numeric_columns_.push_back(column.name);
    }
  }
  for (const Column& column : earlier_.columns) {
    if (!has_column(schema, column.name)) {
      // The last column stays last, since it shows whether a row is whole.
      schema.insert(schema.end() - 1, {column.name, Kind::context, column.numeric});
    }
  }
  rewrite(schema, files);
  console::note(fmt::format("resuming {}, which has {} row{}", earlier_.file.string(),
                            earlier_.size(), earlier_.size() == 1 ? "" : "s"));
}

Row KeptRows::typed_row(std::size_t place) const {
  Row row = earlier_.row(place);
  // The reader knows only the catalogue's columns, and leaves all others as text.
  for (const std::string& name : numeric_columns_) {
    if (std::holds_alternative<std::string>(row[name])) {
      row.set(name, number_in(row.text(name)));
    }
  }
  // It takes 75 for an integer, and a table would find it unlike the 75 of a new row.
  if (const auto reals = real_options_.find(row.text(column::benchmark));
      reals != real_options_.end()) {
    for (const std::string& name : reals->second) {
      row.set(name, row.number(name));
    }
  }
  return row;
}

void KeptRows::rewrite(const Schema& schema, OutputFiles& files) {
  files.replace(earlier_.file, [&](Sink& sink) {
    const std::unique_ptr<Writer> writer = make_csv_writer(sink, schema);
    for (std::size_t place = 0; place < earlier_.size(); ++place) {
      Row row = typed_row(place);
      place_of_identity_.emplace(identity(row), place);
      row.set(column::row, static_cast<std::int64_t>(place));
      writer->add(row);
    }
  });
}

std::size_t KeptRows::identity(const Row& row) const {
  std::string text;
  for (const std::string& name : identifying_columns_) {
    (text += trim(row.text(name))) += '\0';
  }
  return std::hash<std::string>{}(text);
}

bool KeptRows::has_all(const std::vector<Row>& planned) const {
  return std::ranges::all_of(
      planned, [&](const Row& row) { return place_of_identity_.contains(identity(row)); });
}

std::optional<Row> KeptRows::take(const Row& planned) {
  const auto [first, end] = place_of_identity_.equal_range(identity(planned));
  if (first == end) {
    return std::nullopt;
  }
  ++taken_;
  return typed_row(place_of_identity_.extract(first).mapped());
}

std::vector<Row> KeptRows::take_search(const std::vector<Row>& planned) {
  if (!has_all(planned)) {
    return {};
  }
  const auto has_variant = [&](std::size_t place, const std::string& name) {
    const Row row = place < earlier_.size() ? typed_row(place) : Row{};
    return row.text(column::variant) == name &&
           std::ranges::all_of(problem_columns_, [&](const std::string& column) {
             return row.text(column) == planned.front().text(column);
           });
  };
  // A search's wrong trials come before its defaults, and its winner after them.
  std::set<std::size_t> places;
  for (const Row& row : planned) {
    // An unfinished search may have left an earlier row with the same identity.
    const auto last = std::prev(place_of_identity_.upper_bound(identity(row)));
    const std::size_t place = place_of_identity_.extract(last).mapped();
    places.insert(place);
    for (std::size_t before = place - 1; has_variant(before, variant::trial); --before) {
      places.insert(before);
    }
    for (std::size_t after = place + 1; has_variant(after, variant::tuned); ++after) {
      places.insert(after);
    }
  }
  taken_ += places.size();
  std::vector<Row> rows;
  std::ranges::transform(places, std::back_inserter(rows),
                         [&](std::size_t place) { return typed_row(place); });
  return rows;
}

void KeptRows::warn_of_unmatched_rows() const {
  if (taken_ < earlier_.size()) {
    console::note(
        fmt::format("{} of the rows that {} had match no point of this run; they stay in it",
                    earlier_.size() - taken_, earlier_.file.string()));
  }
}

} // namespace gbench
