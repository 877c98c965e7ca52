// Semantic segmentation: one confusion matrix for a whole data set, and the scores of its classes.
#pragma once

#include <maskgauge/overlap_table.hpp>

namespace maskgauge {

/// How many pixels of one reference value were given one predicted value.
struct ConfusionCell {
  Label reference = 0;
  Label prediction = 0;
  Index pixels = 0;
  bool operator==(const ConfusionCell&) const = default;
};

/// A frame's cells that are not empty, ascending, with zero as a value like any other. The
/// arguments are those of overlap_table. Throws if objects overlap, since a pixel has one class.
std::vector<ConfusionCell> confusion_cells(const Mask& reference, const Mask& prediction,
                                           std::span<const Label> ignore = {},
                                           const std::optional<Mask>& valid = {}, int threads = 1);

/// A ratio of no pixels is NaN.
struct ClassScores {
  Label label = 0;
  Index tp = 0;
  Index fp = 0;
  Index fn = 0;
  double iou = 0;
  double dice = 0;
  double precision = 0;
  double accuracy = 0; ///< the share of the class's pixels that was found, which is its recall

  static void fields(auto& self, auto&& visit) {
    visit("label", self.label);
    visit("tp", self.tp);
    visit("fp", self.fp);
    visit("fn", self.fn);
    visit("iou", self.iou);
    visit("dice", self.dice);
    visit("precision", self.precision);
    visit("accuracy", self.accuracy);
  }
};

/// Each mean leaves out the classes whose score is NaN.
struct ConfusionSummary {
  double miou = 0;
  double mean_dice = 0;
  double mean_accuracy = 0;
  double pixel_accuracy = 0;
  double fwiou = 0; ///< the classes' IoU, weighted by their pixels in the reference

  static void fields(auto& self, auto&& visit) {
    visit("miou", self.miou);
    visit("mean_dice", self.mean_dice);
    visit("mean_accuracy", self.mean_accuracy);
    visit("pixel_accuracy", self.pixel_accuracy);
    visit("fwiou", self.fwiou);
  }
};

/// A scored pixel holds a value that is neither a class nor ignored.
class UnknownClass : public std::invalid_argument {
public:
  UnknownClass(const std::string& cause, Label value)
      : std::invalid_argument(cause), value_(value) {}
  [[nodiscard]] Label value() const { return value_; }

private:
  Label value_;
};

/// Adds up the frames of a data set. Memory follows the cells that are not empty.
class Confusion {
public:
  /// A pixel is void where the reference holds a value of `ignore`. Such a value is never scored,
  /// even if it is among `classes`, and predicting it is a miss.
  explicit Confusion(std::vector<Label> classes, std::vector<Label> ignore = {}, int threads = 1);

  /// A frame that is refused, as with UnknownClass, adds nothing.
  void update(const Mask& reference, const Mask& prediction, const std::optional<Mask>& valid = {});
  /// The same for cells that were counted elsewhere, in any order. Those of void are skipped.
  void add(std::vector<ConfusionCell> cells);
  /// The classes and the ignored values must be the same.
  void merge(const Confusion& other);
  void reset() { cells_.clear(); }

  /// Ascending, as are the ignored values and the cells.
  [[nodiscard]] const std::vector<Label>& classes() const { return classes_; }
  [[nodiscard]] const std::vector<Label>& ignore() const { return ignore_; }
  [[nodiscard]] const std::vector<ConfusionCell>& cells() const { return cells_; }
  [[nodiscard]] int threads() const { return threads_; }

  /// Writes the square matrix, with a row for each class in the reference.
  void matrix(const View<Index>& out) const;
  /// One for each class that is not ignored.
  [[nodiscard]] std::vector<ClassScores> class_scores() const;
  [[nodiscard]] ConfusionSummary summary() const;

private:
  [[noreturn]] void refuse(Label value, const char* name) const;

  std::vector<Label> classes_;
  std::vector<Label> ignore_;
  int threads_;
  std::vector<ConfusionCell> cells_;
};

} // namespace maskgauge
