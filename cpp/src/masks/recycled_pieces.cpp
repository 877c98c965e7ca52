#include "masks/recycled_pieces.hpp"

#include <deque>
#include <utility>

namespace maskgauge::detail {
namespace {

class Pool {
public:
  std::shared_ptr<Pieces> take(std::size_t count) {
    Entry entry = take_oldest();
    if (entry.pieces != nullptr && entry.pieces.use_count() > 1) {
      keep(std::exchange(entry, {}));
    }
    if (entry.pieces == nullptr) {
      entry.pieces = std::make_shared<Pieces>();
    }
    // Copying a shared_ptr and dropping the copy orders this thread after all earlier owners.
    static_cast<void>(std::shared_ptr(entry.pieces));
    entry.room = std::max({entry.room, count, least_room});
    std::shared_ptr<Pieces> pieces = entry.pieces;
    keep(std::move(entry));
    while (room_ > most_room) {
      take_oldest();
    }
    return pieces;
  }

  static constexpr std::size_t most_room = (std::size_t{1} << 24) / sizeof(Piece);

private:
  static constexpr std::size_t least_room = 1024; // It bounds the number of entries, too.
  struct Entry {
    std::shared_ptr<Pieces> pieces;
    std::size_t room = 0;
  };
  Entry take_oldest() {
    if (entries_.empty()) {
      return {};
    }
    Entry entry = std::move(entries_.front());
    entries_.pop_front();
    room_ -= entry.room;
    return entry;
  }
  void keep(Entry entry) {
    room_ += entry.room;
    entries_.push_back(std::move(entry));
  }

  std::deque<Entry> entries_;
  std::size_t room_ = 0;
};

} // namespace

std::shared_ptr<Pieces> recycled_pieces(const Dims& shape, const Axes& order, std::size_t count) {
  thread_local Pool pool;
  auto pieces = count <= Pool::most_room / 8 ? pool.take(count) : std::make_shared<Pieces>();
  pieces->reset(shape, order);
  pieces->reserve(count);
  return pieces;
}

} // namespace maskgauge::detail
