// Each word of the frame gets a list of the objects that it holds. An object of the reference then
// meets the prediction's objects in just its own words, and its row needs no hash table.
#include "overlap/packed_table.hpp"

#include "base/kernels/dispatch.hpp"
#include "masks/read.hpp"
#include "masks/words.hpp"
#include "overlap/kernels/pairs.hpp"

#include <utility>

namespace maskgauge::detail {
namespace {

/// Numbers the words of a frame in reading order.
struct WordIndex {
  explicit WordIndex(const Grid& grid)
      : rows(grid.size[1]), columns(grid.frame().end_column()),
        count(static_cast<std::size_t>(grid.size[0] * rows * columns)) {}
  [[nodiscard]] std::uint32_t operator()(Index z, Index y, Index column) const {
    return static_cast<std::uint32_t>((z * rows + y) * columns + column);
  }
  Index rows;
  Index columns;
  std::size_t count;
};

/// Memory that a thread keeps from one frame to the next. Fresh pages would cost more than the
/// work.
struct LinkMemory {
  std::vector<Link> links;
  std::vector<std::uint32_t> first;
};

/// A mask's objects as links in the axes of a grid, with one link at most for an object and a word.
class LinkedMask {
public:
  LinkedMask(const Pieces& pieces, const Grid& grid, Reader& reader,
             std::span<const Label> left_out, LinkMemory& kept)
      : kept_(kept), links_(std::move(kept.links)), first_(std::move(kept.first)) {
    const WordIndex index(grid);
    first_.assign(index.count, 0);
    links_.assign(1, {});
    links_.reserve(1 + pieces.all().size());
    Bitmap turned;
    for (const Label label : pieces.values()) {
      if (std::ranges::find(left_out, label) != left_out.end()) {
        continue;
      }
      if (pieces.order() == grid.axes) {
        for (const Piece& piece : pieces.of(label)) {
          add(index(piece.z, piece.y, piece.column), piece.bits);
        }
      } else {
        reader.paint(pieces, label, grid, turned);
        for_each_word(turned, [&](Index z, Index y, Index column, Word bits) {
          add(index(z, y, column), bits);
        });
      }
      labels_.push_back(label);
      starts_.push_back(links_.size());
    }
  }

  LinkedMask(const LinkedMask&) = delete;
  LinkedMask& operator=(const LinkedMask&) = delete;
  ~LinkedMask() {
    constexpr std::size_t most_kept = 1 << 23;
    if (links_.capacity() * sizeof(Link) + first_.capacity() * sizeof(first_[0]) <= most_kept) {
      kept_ = {std::move(links_), std::move(first_)};
    }
  }

  [[nodiscard]] const Link* begin(std::size_t object) const {
    return links_.data() + starts_[object];
  }
  [[nodiscard]] Links lists() const { return {links_.data(), first_.data()}; }
  [[nodiscard]] bool overlaps() const { return shared_ != 0; }

  /// For each pixel of the frame's words, its object plus one, or zero. It is empty unless that is
  /// quicker than the lists, as it is for speckle.
  [[nodiscard]] std::vector<std::uint32_t> owners() const {
    constexpr std::size_t long_list = 12;
    if (overlaps() || links_.size() < long_list * first_.size()) {
      return {};
    }
    std::vector<std::uint32_t> owners(first_.size() * word_bits);
    for (const Link& link : links_) {
      for (Word bits = link.bits; bits != 0; bits &= bits - 1) {
        owners[static_cast<std::size_t>(link.word * word_bits + std::countr_zero(bits))] =
            link.object + 1;
      }
    }
    return owners;
  }

  [[nodiscard]] std::vector<OverlapTable::Object> objects(const Word* scored) const {
    const auto count = kernels<PairKernels>().count_links;
    std::vector<OverlapTable::Object> objects(labels_.size());
    for (std::size_t object = 0; object < objects.size(); ++object) {
      const Index all = count(begin(object), begin(object + 1), nullptr);
      const Index area = scored == nullptr ? all : count(begin(object), begin(object + 1), scored);
      objects[object] = {labels_[object], area, all - area};
    }
    return objects;
  }

private:
  /// Adds pixels to the next object.
  void add(std::uint32_t word, Word bits) {
    std::uint32_t& first = first_[word];
    Link& top = links_[first];
    if (first >= starts_.back()) {
      shared_ |= bits & links_[top.next].covered;
      top.bits |= bits;
      top.covered |= bits;
      return;
    }
    shared_ |= bits & top.covered;
    const Link link{bits, bits | top.covered, word, static_cast<std::uint32_t>(labels_.size()),
                    std::exchange(first, static_cast<std::uint32_t>(links_.size()))};
    links_.push_back(link);
  }

  LinkMemory& kept_;
  std::vector<Link> links_;
  std::vector<std::uint32_t> first_;
  std::vector<Label> labels_;
  std::vector<std::size_t> starts_{1};
  Word shared_ = 0;
};

/// The pixels that are not void.
void find_scored(const Mask& reference, std::span<const Label> ignore,
                 const std::optional<Mask>& valid, const Grid& grid, Reader& reader, Bitmap& out) {
  Bitmap part;
  out.fill(grid.frame());
  if (valid) {
    reader.read_binary(*valid, "valid", grid, part);
    out.apply(BitOp::intersect, part);
  }
  if (!ignore.empty()) {
    reader.read_equal(reference, ignore, grid, part);
    out.apply(BitOp::subtract, part);
  }
}

void add_cells(const LinkedMask& rows, const LinkedMask& columns, const Word* scored,
               OverlapTable& table) {
  std::vector<Index> shared(table.prediction.size());
  std::vector<std::uint32_t> met(shared.size() + 1);
  const std::vector<std::uint32_t> owners = columns.owners();
  Links lists = columns.lists();
  lists.owners = owners.empty() ? nullptr : owners.data();
  for (std::uint32_t row = 0; row < table.reference.size(); ++row) {
    std::uint32_t* end = kernels<PairKernels>().intersect(rows.begin(row), rows.begin(row + 1),
                                                          scored, lists, shared.data(), met.data());
    std::sort(met.data(), end);
    for (const std::uint32_t column : std::span(met.data(), end)) {
      table.cells.push_back({row, column, std::exchange(shared[column], 0)});
    }
  }
}

} // namespace

OverlapTable packed_table(const Mask& reference, const Mask& prediction,
                          std::span<const Label> ignore, const std::optional<Mask>& valid) {
  const Grid grid(reference.shape(), {}, stored_order(reference));
  Reader reader;
  OverlapTable table;
  table.scored = grid.frame().volume();
  if (table.scored == 0) {
    return table;
  }
  std::vector<Word> scored_words;
  if (valid || !ignore.empty()) {
    Bitmap pixels;
    find_scored(reference, ignore, valid, grid, reader, pixels);
    if (const Index count = pixels.count(); std::exchange(table.scored, count) != count) {
      const WordIndex index(grid);
      scored_words.resize(index.count);
      for_each_word(pixels, [&](Index z, Index y, Index column, Word bits) {
        scored_words[index(z, y, column)] = bits;
      });
    }
  }
  const Word* scored = scored_words.empty() ? nullptr : scored_words.data();

  const auto linked = [&](const Mask& mask, const char* name, std::span<const Label> left_out,
                          LinkMemory& memory) {
    if (mask.view() == nullptr) {
      return LinkedMask(mask.packed().pieces(), grid, reader, left_out, memory);
    }
    Pieces pieces;
    reader.read_labels(*mask.view(), name, grid, pieces);
    return LinkedMask(pieces, grid, reader, left_out, memory);
  };
  thread_local std::array<LinkMemory, 2> kept;
  const LinkedMask rows = linked(reference, "reference", ignore, kept[0]);
  const LinkedMask columns = linked(prediction, "prediction", {}, kept[1]);
  table.reference = rows.objects(scored);
  table.prediction = columns.objects(scored);
  table.reference_overlaps = rows.overlaps();
  table.prediction_overlaps = columns.overlaps();
  add_cells(rows, columns, scored, table);
  return table;
}

} // namespace maskgauge::detail
