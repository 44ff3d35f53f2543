#include "results/spool.hpp"

#include "gbench/errors.hpp"
#include "results/json_value.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace gbench {
namespace {

Value value_of(const Json& json) {
  if (json.is_boolean()) {
    return json.get<bool>();
  }
  if (json.is_number_integer()) {
    return json.get<std::int64_t>();
  }
  return json.is_string() ? Value{json.get<std::string>()} : Value{json.get<double>()};
}

void require(bool succeeded) {
  if (!succeeded) {
    throw FileError("cannot keep the table's rows in /tmp: {}; use --format csv",
                    std::strerror(errno));
  }
}

} // namespace

Spool::Spool() : file_(std::tmpfile(), std::fclose) {
  require(file_ != nullptr);
}

Spool::Place Spool::add(const Row& row) {
  is_ordered_by_point_ &= std::exchange(last_point_, row.point) <= row.point;
  Json cells = Json::array();
  for (const auto& [column, value] : row.cells()) {
    cells.push_back(Json::array({column, json_of(value)}));
  }
  const std::vector<std::uint8_t> record = Json::to_msgpack(Json::array({row.point, cells}));
  const std::size_t size = record.size();
  require(std::fseek(file_.get(), 0, SEEK_END) == 0);
  const Place place = std::ftell(file_.get());
  require(std::fwrite(&size, sizeof size, 1, file_.get()) == 1 &&
          std::fwrite(record.data(), size, 1, file_.get()) == 1);
  return place;
}

Row Spool::at(Place place) const {
  Row row;
  require(std::fseek(file_.get(), place, SEEK_SET) == 0 && read_next(row));
  return row;
}

void Spool::replay(const RowVisitor& visit) const {
  require(std::fseek(file_.get(), 0, SEEK_SET) == 0);
  for (Row row; read_next(row);) {
    visit(row);
  }
}

void Spool::replay_by_point(const RowVisitor& visit) const {
  if (is_ordered_by_point_) {
    replay(visit);
    return;
  }
  std::vector<std::pair<std::uint64_t, Place>> order;
  Place place = 0;
  replay([&](const Row& row) {
    order.emplace_back(row.point, std::exchange(place, std::ftell(file_.get())));
  });
  std::ranges::sort(order);
  for (const auto& [point, start] : order) {
    visit(at(start));
  }
}

bool Spool::read_next(Row& row) const {
  std::size_t size = 0;
  if (std::fread(&size, sizeof size, 1, file_.get()) != 1) {
    return false;
  }
  std::vector<std::uint8_t> record(size);
  require(std::fread(record.data(), size, 1, file_.get()) == 1);
  const Json json = Json::from_msgpack(record);
  row = {};
  row.point = json[0];
  for (const Json& cell : json[1]) {
    row.set(cell[0], value_of(cell[1]));
  }
  return true;
}

} // namespace gbench
