// Carrying what is known of an object from one frame to another.
#pragma once

#include "tracking/footage/picture.hpp"

namespace maskgauge::detail {

/// What another frame says of each square. Read it only within its box.
struct Forecast {
  /// From -1 for background to 1 for the object, and near 0 where there is no trust.
  Layer votes;
  /// Near 1 where the two frames match, and 0 where they do not.
  Layer trust;
};

/// Another frame, laid over a box of `picture` along the flow.
class Alignment {
public:
  /// `flow` leads from `picture` to the other frame, whose colours it has pulled to `other`. Both
  /// cover surroundings(box).
  Alignment(const Picture& picture, const Colours& other, const Flow& flow, const Box& box);
  /// With the frame before.
  Alignment(const Picture& picture, const Box& box)
      : Alignment(picture, picture.colours_before, picture.flow, box) {}

  /// The squares that a forecast for `box` draws on.
  static Box surroundings(const Picture& picture, const Box& box);
  /// Layers of the other frame, moved by the flow alone.
  template <class... Layers> [[nodiscard]] auto moved(const Layers&... layers) const {
    return flow_.pull(surroundings(picture_, box_), layers...);
  }
  /// Flow is least exact at an object's edge. So each square takes the votes of those near its
  /// place that have its colour. `votes` is what `moved` gave.
  [[nodiscard]] Forecast forecast(const Layer& votes) const;

private:
  const Picture& picture_;
  const Colours& other_;
  const Flow& flow_;
  Box box_;
};

/// The box of the squares to which the positive `votes` of the frame before have moved.
Box arrival(const Picture& picture, const Layer& votes);

/// The mean of `values` over the squares nearby that have a like colour.
Layer smoothed(const Picture& picture, const Layer& values);

/// The share of an object on which its votes contradict a trusted forecast. Errors of the flow
/// stay close to the edge or come with a mismatch of colour, so this measures the segmenter.
double disagreement(const Layer& votes, const Forecast& forecast);

} // namespace maskgauge::detail
