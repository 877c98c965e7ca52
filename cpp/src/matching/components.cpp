#include <maskgauge/components.hpp>

#include <maskgauge/errors.hpp>

#include "masks/read.hpp"
#include "masks/row_runs.hpp"

#include <numeric>

namespace maskgauge {
using namespace detail;

namespace {

/// Finds the components of one value after another.
class ComponentFinder {
public:
  /// `strides` give a pixel's place in the caller's row-major order.
  ComponentFinder(int connectivity, const Point& strides)
      : connectivity_(connectivity), strides_(strides) {}

  void add_value(const Bitmap& pixels) {
    box_ = pixels.box();
    list_runs(pixels);
    sets_.reset(runs_.size());
    for_each_row([&](Index z, Index y) {
      join_to_earlier(z, y, 0, -1);
      for (const Index y_step : {-1, 0, 1}) {
        join_to_earlier(z, y, -1, y_step);
      }
    });
    const std::size_t earlier = first_pixels_.size();
    first_pixels_.resize(earlier + sets_.number_sets(), max_pixels);
    for_each_row([&](Index z, Index y) {
      const Index row = row_of(z, y);
      for (std::uint32_t run = runs_.start_of(row); run < runs_.start_of(row + 1); ++run) {
        add_run(z, y, runs_[run], earlier + sets_.set_of(run));
      }
    });
  }

  /// All the pixels, each with its component's rank by first pixel.
  std::vector<Piece> numbered() && {
    std::vector<std::size_t> order(first_pixels_.size());
    std::iota(order.begin(), order.end(), std::size_t{0});
    std::ranges::sort(order, {}, [&](std::size_t component) { return first_pixels_[component]; });
    std::vector<Label> ranks(order.size());
    for (Label rank = 0; const std::size_t component : order) {
      ranks[component] = ++rank;
    }
    for (Piece& piece : pieces_) {
      piece.value = ranks[static_cast<std::size_t>(piece.value)];
    }
    return std::move(pieces_);
  }

private:
  [[nodiscard]] Index row_of(Index z, Index y) const {
    return (z - box_.begin[0]) * box_.length(1) + y - box_.begin[1];
  }

  void list_runs(const Bitmap& pixels) {
    const auto end_rows_before = [&](Index row) {
      while (runs_.rows() < row) {
        runs_.end_row();
      }
    };
    runs_.clear();
    pixels.for_each_run([&](Index z, Index y, Index begin, Index end) {
      end_rows_before(row_of(z, y));
      runs_.add({static_cast<std::int32_t>(begin), static_cast<std::int32_t>(end)});
    });
    end_rows_before(box_.length(0) * box_.length(1));
  }

  /// Calls visit(z, y) for each row that has a run.
  template <class Visit> void for_each_row(Visit visit) const {
    for (Index z = box_.begin[0], row = 0; z < box_.end[0]; ++z) {
      for (Index y = box_.begin[1]; y < box_.end[1]; ++y, ++row) {
        if (runs_.start_of(row) < runs_.start_of(row + 1)) {
          visit(z, y);
        }
      }
    }
  }

  /// Joins the runs of a row with those of the row that lies these steps from it.
  void join_to_earlier(Index z, Index y, Index z_step, Index y_step) {
    const Index axes = std::abs(z_step) + std::abs(y_step);
    if (axes <= connectivity_ && z + z_step >= box_.begin[0] && y + y_step >= box_.begin[1] &&
        y + y_step < box_.end[1]) {
      runs_.join_rows(row_of(z + z_step, y + y_step), row_of(z, y), axes < connectivity_, sets_);
    }
  }

  void add_run(Index z, Index y, const RowRuns::Run& run, std::size_t component) {
    Index& first = first_pixels_[component];
    first = std::min(first, z * strides_[0] + y * strides_[1] + run.begin * strides_[2]);
    const Box extent{{0, 0, run.begin}, {1, 1, run.end}};
    for (Index column = extent.first_column(); column < extent.end_column(); ++column) {
      pieces_.push_back({extent.column_bits(column), static_cast<Label>(component),
                         static_cast<std::int32_t>(z), static_cast<std::int32_t>(y),
                         static_cast<std::int32_t>(column)});
    }
  }

  int connectivity_;
  Point strides_;
  std::vector<Index> first_pixels_; ///< of each component so far
  std::vector<Piece> pieces_;       ///< with places in that list for values
  // Of the current value.
  Box box_;
  RowRuns runs_;
  DisjointSets sets_;
};

} // namespace

PackedMask connected_components(const Mask& mask, int connectivity, std::span<const Label> aside,
                                std::string_view name) {
  if (connectivity < 1 || connectivity > full_connectivity) {
    throw InputError(InputError::Kind::option,
                     "connectivity is " + std::to_string(connectivity) +
                         "; give along how many axes neighbours may differ: 1 for faces "
                         "(4 or 6 neighbours), 2 for edges too (8 or 18), or 3 (26)");
  }
  Reader reader;
  Pieces read;
  if (const AnyView* view = mask.view()) {
    check_view(*view, name);
    reader.read_labels(*view, name, Grid(view->shape, {}), read);
  }
  const Pieces& pieces = mask.view() != nullptr ? read : mask.packed().pieces();
  const Grid grid(mask.shape(), {}, pieces.order());
  auto numbered = std::make_shared<Pieces>();
  numbered->reset(mask.shape(), grid.axes);

  ComponentFinder finder(connectivity, arranged(dense_strides(mask.shape()), Index{0}, grid.axes));
  Bitmap pixels;
  for (const Label value : pieces.values()) {
    if (std::ranges::find(aside, value) != aside.end()) {
      numbered->add(pieces.of(value), set_aside);
    } else {
      reader.paint(pieces, value, grid, pixels);
      finder.add_value(pixels);
    }
  }
  const std::vector<Piece> found = std::move(finder).numbered();
  numbered->add(found.data(), found.data() + found.size());
  numbered->group();
  numbered->release_scratch();
  return PackedMask(std::move(numbered));
}

} // namespace maskgauge
