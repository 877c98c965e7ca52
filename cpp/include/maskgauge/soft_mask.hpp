// Masks whose values are degrees: alpha mattes, saliency maps and probabilities.
#pragma once

#include <maskgauge/mask.hpp>

#include <optional>

namespace maskgauge {

/// Levels from 0 to white, for a Gauge or a scorer. It converts to a Mask, and owns nothing. The
/// soft families also take a plain view, which stands for a SoftMask with the defaults.
/// Levels below 0 or above white, and NaN, are refused.
struct SoftMask {
  AnyView levels;
  /// By default 255 for uint8, 65535 for uint16, and else 1. A default that the levels put in
  /// doubt is refused: uint8 that reaches only 1, and uint16 that seems to hold fewer bits.
  /// So are levels that stay below half of it, if the threshold is a share of white.
  std::optional<double> white{};
  /// The hard families see the pixels that are at least this: a share of white up to 1, and a
  /// level above that. Beside a soft family, a reference is cut at half of white by default.
  std::optional<double> threshold{};
  /// What the hard families see in place of that, if the caller has cut the levels already.
  std::optional<Mask> hard{};
  /// Of a reference: black, white and one grey. The matte errors count where it is grey.
  std::optional<AnyView> trimap{};
};

} // namespace maskgauge
