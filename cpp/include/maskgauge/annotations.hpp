// The instances that a COCO-like file lists for a set of images or for one video, still encoded.
#pragma once

#include <maskgauge/run_mask.hpp>

#include <cmath>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace maskgauge {

inline constexpr double no_threshold = -std::numeric_limits<double>::infinity();

/// What is known of an instance besides its pixels.
struct InstanceInfo {
  Label category = 1;
  double confidence = 1; ///< of a prediction
  /// The area that makes it small, medium or large. By default, that of its mask.
  double area = std::numeric_limits<double>::quiet_NaN();
  bool crowd = false; ///< of a reference: a region of many objects, which is not scored
  Label id = 0;       ///< the caller's number for it; in a video, that of its track
};

struct Annotation {
  std::string_view mask; ///< not owned
  Index frame = 0;
  Index entry = 0; ///< its place in the file, from 1
  InstanceInfo info{};
  std::string_view box{}; ///< the JSON text of a `bbox` that is to give the area, if any
};

/// The decoded instances of one frame. Memory is kept for reuse.
class DecodedFrame {
public:
  [[nodiscard]] std::span<const RunMask> masks() const { return {masks_.data(), infos_.size()}; }
  [[nodiscard]] std::span<const InstanceInfo> infos() const { return infos_; }
  [[nodiscard]] std::span<InstanceInfo> infos() { return infos_; }
  /// The pixels of the crowds that no other instance has.
  [[nodiscard]] RunMask crowds() const;

private:
  friend class Annotations;
  std::vector<RunMask> masks_;
  std::vector<InstanceInfo> infos_;
};

/// A frame's height and width. Zeros leave them to its first RLE.
struct FrameSize {
  Index height = 0;
  Index width = 0;
};

/// Immutable, so any number of threads may decode frames at once.
class Annotations {
public:
  /// "json": each mask is the text of a `segmentation`. "mots": a compressed counts string.
  enum class Form : std::uint8_t { json, mots };

  /// `file` is the name that errors give. Within a frame, entries keep their order.
  Annotations(std::vector<Annotation> entries, Form form, std::string file);

  [[nodiscard]] Form form() const { return form_; }
  /// All entries, by ascending frame.
  [[nodiscard]] std::span<const Annotation> entries() const { return entries_; }
  [[nodiscard]] std::span<const Annotation> of(Index frame) const;
  /// "results.json, entry 12".
  [[nodiscard]] std::string describe(const Annotation& annotation) const;

  /// Decodes the instances whose confidence is at least `threshold`, and returns the frame's size.
  /// Throws std::invalid_argument, naming the entry, if a mask is damaged or has another size.
  FrameSize decode(Index frame, FrameSize size, double threshold, DecodedFrame& out) const;

private:
  std::vector<Annotation> entries_;
  Form form_;
  std::string file_;
};

/// How a frame's instances become a label image.
struct Labeling {
  bool by_category = false;        ///< whether `labels` has categories for keys, or ids
  std::map<Label, Label> labels{}; ///< an instance that it lacks is left out
  Label crowd = 0;                 ///< the label of `DecodedFrame::crowds`
};
PackedMask pack_frame(const DecodedFrame& frame, FrameSize size, const Labeling& labeling);

struct MotsText {
  Annotations annotations;
  FrameSize size;
};
/// Reads lines of "frame id class height width counts". Class 10 is a crowd. The result points
/// into `text`. Throws std::invalid_argument, naming the line.
MotsText read_mots_text(std::string_view text, const std::string& file);

/// The frames of a reference and a prediction that go together.
struct PairedAnnotations {
  struct Frame {
    Index reference = 0;
    Index prediction = 0; ///< a frame that has no entries is empty
    FrameSize size{};
  };

  const Annotations& reference;
  const Annotations& prediction;
  std::vector<Frame> frames;
  /// The reference's number for each category that the prediction numbers otherwise.
  std::map<Label, Label> categories{};
  double threshold = no_threshold; ///< of the prediction
  double reference_threshold = no_threshold;

  void decode(const Frame& frame, DecodedFrame& references, DecodedFrame& predictions) const;
};

} // namespace maskgauge
