// Where `quality` finds fault with a frame.
#pragma once

#include <maskgauge/gauge.hpp>

namespace maskgauge {

/// Writes the weight of each wrong pixel of two binary masks, and 0 at all others. With W their
/// sum, frame_quality is tp / (tp + W). Against an empty reference the weights are infinite.
void error_weights(const Mask& reference, const Mask& prediction, const View<float>& out,
                   const Perceptual& family = {}, Options options = {},
                   const std::optional<Mask>& valid = {});

} // namespace maskgauge
