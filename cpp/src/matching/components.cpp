#include <maskgauge/components.hpp>

#include <maskgauge/errors.hpp>

#include "masks/read.hpp"

namespace maskgauge {
using namespace detail;

namespace {

struct Run {
  std::int32_t z;
  std::int32_t y;
  std::int32_t begin;
  std::int32_t end;
  std::size_t parent; ///< an earlier run of its component, or itself for the first
};

/// The runs of one value after another, each joined with the earlier ones that it touches.
class RunForest {
public:
  explicit RunForest(int connectivity) : connectivity_(connectivity) {}

  void add_value(const Bitmap& pixels) {
    box_ = pixels.box();
    row_starts_.clear();
    const auto start_rows_up_to = [&](Index row) {
      row_starts_.resize(static_cast<std::size_t>(row) + 1, runs_.size());
    };
    pixels.for_each_run([&](Index z, Index y, Index begin, Index end) {
      start_rows_up_to(row_of(z, y));
      runs_.push_back({static_cast<std::int32_t>(z), static_cast<std::int32_t>(y),
                       static_cast<std::int32_t>(begin), static_cast<std::int32_t>(end),
                       runs_.size()});
    });
    start_rows_up_to(box_.length(0) * box_.length(1));

    for (std::size_t first = row_starts_.front(); first < runs_.size();) {
      const Index z = runs_[first].z;
      const Index y = runs_[first].y;
      join_rows(z, y, 0, -1);
      for (const Index step : {-1, 0, 1}) {
        join_rows(z, y, -1, step);
      }
      first = row_end(row_of(z, y));
    }
  }

  [[nodiscard]] const std::vector<Run>& runs() const { return runs_; }
  std::size_t root_of(std::size_t run) {
    while (runs_[run].parent != run) {
      run = runs_[run].parent = runs_[runs_[run].parent].parent;
    }
    return run;
  }

private:
  [[nodiscard]] Index row_of(Index z, Index y) const {
    return (z - box_.begin[0]) * box_.length(1) + y - box_.begin[1];
  }
  [[nodiscard]] std::size_t row_end(Index row) const {
    return row_starts_[static_cast<std::size_t>(row + 1)];
  }

  /// Joins the runs of a row with those of the row that lies some steps from it.
  void join_rows(Index z, Index y, Index z_step, Index y_step) {
    const Index axes = std::abs(z_step) + std::abs(y_step);
    if (axes > connectivity_ || z + z_step < box_.begin[0] || y + y_step < box_.begin[1] ||
        y + y_step >= box_.end[1]) {
      return;
    }
    const int reach = axes < connectivity_ ? 1 : 0;
    const Index row = row_of(z, y);
    const Index other_row = row_of(z + z_step, y + y_step);
    std::size_t one = row_end(row - 1);
    std::size_t other = row_end(other_row - 1);
    while (one < row_end(row) && other < row_end(other_row)) {
      if (runs_[one].begin < runs_[other].end + reach &&
          runs_[other].begin < runs_[one].end + reach) {
        const std::size_t root = root_of(one);
        const std::size_t other_root = root_of(other);
        runs_[std::max(root, other_root)].parent = std::min(root, other_root);
      }
      ++(runs_[one].end < runs_[other].end ? one : other);
    }
  }

  int connectivity_;
  std::vector<Run> runs_;
  Box box_;
  std::vector<std::size_t> row_starts_; ///< for each row of the box, and for its end
};

/// Each run's label: its component's rank by first pixel, in the caller's order of the axes.
std::vector<Label> number_components(RunForest& forest, const Grid& grid, const Dims& shape) {
  const Point stride = arranged(dense_strides(shape), Index{0}, grid.axes);
  const std::vector<Run>& runs = forest.runs();
  std::vector<std::pair<Index, std::size_t>> first_pixels;
  std::vector<std::size_t> component_of(runs.size());
  for (std::size_t run = 0; run < runs.size(); ++run) {
    const Index pixel =
        runs[run].z * stride[0] + runs[run].y * stride[1] + runs[run].begin * stride[2];
    const std::size_t root = forest.root_of(run);
    if (root == run) {
      component_of[run] = first_pixels.size();
      first_pixels.emplace_back(pixel, first_pixels.size());
    }
    component_of[run] = component_of[root];
    Index& first = first_pixels[component_of[run]].first;
    first = std::min(first, pixel);
  }
  std::ranges::sort(first_pixels);
  std::vector<Label> ranks(first_pixels.size());
  for (Label rank = 0; const auto& [pixel, component] : first_pixels) {
    ranks[component] = ++rank;
  }
  std::vector<Label> labels(runs.size());
  std::ranges::transform(component_of, labels.begin(),
                         [&](std::size_t component) { return ranks[component]; });
  return labels;
}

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

  RunForest forest(connectivity);
  Bitmap pixels;
  for (const Label value : pieces.values()) {
    if (std::ranges::find(aside, value) != aside.end()) {
      numbered->add(pieces.of(value), set_aside);
    } else {
      reader.paint(pieces, value, grid, pixels);
      forest.add_value(pixels);
    }
  }
  const std::vector<Label> labels = number_components(forest, grid, mask.shape());
  for (std::size_t index = 0; index < labels.size(); ++index) {
    const Run& run = forest.runs()[index];
    const Box extent{{0, 0, run.begin}, {1, 1, run.end}};
    for (Index column = extent.first_column(); column < extent.end_column(); ++column) {
      numbered->add({extent.column_bits(column), labels[index], run.z, run.y,
                     static_cast<std::int32_t>(column)});
    }
  }
  numbered->group();
  numbered->release_scratch();
  return PackedMask(std::move(numbered));
}

} // namespace maskgauge
