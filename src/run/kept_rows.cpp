#include "run/kept_rows.hpp"

#include "base/console.hpp"
#include "base/text.hpp"
#include "gbench/errors.hpp"
#include "results/csv.hpp"

#include <algorithm>
#include <set>

namespace gbench {
namespace {

bool has_column(const Schema& schema, const std::string& name) {
  return std::ranges::count(schema, name, &Column::name) > 0;
}

/// Such as --kernels, which says which rows there are, and nothing about any of them.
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
    const std::string path = earlier.row(place).text(column::benchmark);
    if (std::ranges::none_of(jobs,
                             [&](const Job& job) { return job.benchmark().path == lower(path); })) {
      refuse(fmt::format("is from a different benchmark, `{}`", path));
    }
  }
  if (const bool tuned = has_column(earlier.columns, column::variant);
      tuned != has_column(schema, column::variant)) {
    refuse(fmt::format("is from a run {} --tune", tuned ? "with" : "without"));
  }
}

} // namespace

KeptRows::KeptRows(const std::optional<EarlierRun>& earlier, const std::vector<Job>& jobs,
                   Schema& schema) {
  if (!earlier) {
    return;
  }
  earlier_ = *earlier;
  check_same_sweep(earlier_, jobs, schema);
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
  }
  for (const Column& column : earlier_.columns) {
    if (!has_column(schema, column.name)) {
      // The last column stays last, since it shows whether a row is whole.
      schema.insert(schema.end() - 1, {column.name, Kind::context, column.numeric});
    }
  }
  rewrite(schema);
  console::note(fmt::format("resuming {}, which has {} row{}", earlier_.file.string(),
                            earlier_.size(), earlier_.size() == 1 ? "" : "s"));
}

void KeptRows::rewrite(const Schema& schema) {
  replace_whole(earlier_.file, [&](const fs::path& draft) {
    Sink sink(draft);
    const std::unique_ptr<Writer> writer = make_csv_writer(sink, schema);
    for (std::size_t place = 0; place < earlier_.size(); ++place) {
      Row row = earlier_.row(place);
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
  return earlier_.row(place_of_identity_.extract(first).mapped());
}

std::vector<Row> KeptRows::take_search(const std::vector<Row>& planned) {
  if (!has_all(planned)) {
    return {};
  }
  const auto has_variant = [&](std::size_t place, const std::string& name) {
    const Row row = place < earlier_.size() ? earlier_.row(place) : Row{};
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
                         [&](std::size_t place) { return earlier_.row(place); });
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
