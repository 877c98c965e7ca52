#include <maskgauge/table.hpp>

#include <algorithm>

namespace maskgauge {
namespace {

void for_each_column(Table& table, const Table& other, const auto& visit) {
  visit(table.frames, other.frames);
  visit(table.labels, other.labels);
  visit(table.counted, other.counted);
  visit(table.diagonals, other.diagonals);
  visit(table.values, other.values);
  visit(table.spurious, other.spurious);
}

} // namespace

void Table::make_room_for(const Table& other) {
  for_each_column(*this, other, [](auto& own, const auto& more) {
    if (own.capacity() - own.size() < more.size()) {
      own.reserve(std::max(own.size() + more.size(), 2 * own.size()));
    }
  });
}

void Table::append(const Table& other) {
  make_room_for(other);
  for_each_column(*this, other, [](auto& own, const auto& more) {
    own.insert(own.end(), more.begin(), more.end());
  });
}

void Table::clear() {
  for_each_column(*this, *this, [](auto& own, const auto& /*same*/) { own.clear(); });
}

} // namespace maskgauge
