#include "scoring/soft_pair.hpp"

namespace maskgauge::detail {
namespace {

bool has_white(const Mask& mask) { return mask.soft() != nullptr && mask.soft()->white; }

/// Whether it can only be a binary mask or labels: it is packed, or its type has no white.
bool has_no_levels(const Mask& mask) {
  const AnyView* view = mask.view();
  return view == nullptr || view->type.kind == NumberKind::boolean ||
         (!has_white(mask) && view->type.kind != NumberKind::floating &&
          (view->type.kind == NumberKind::signed_integer || view->type.bytes > 2));
}

/// Whether a reference is a mask of 0 and 1, in a type whose white is higher.
bool is_zero_and_one(Levels& levels) {
  return levels.has_default_white() && levels.white() > 1 && levels.extent()[1] == 1;
}

/// The caller's own cut of a soft mask, which nothing has checked yet.
Mask checked_hard(const SoftMask& soft, const char* name) {
  const Mask& hard = *soft.hard;
  if (const AnyView* view = hard.view()) {
    check_view(*view, name);
  }
  check_same_shape(hard.shape(), name, soft.levels.shape, "its soft mask");
  return hard;
}

Mask cut_levels(Levels& levels, double level, const Dims& shape) {
  levels.check_range(levels.rows().height);
  return View(levels.cut(level), shape);
}

} // namespace

void check_is_image(const Grid& grid, const char* family) {
  if (grid.rank == 3) {
    throw InputError(
        InputError::Kind::option, std::string(family) + " is defined for 2D masks, but got 3 axes",
        {"give one channel, such as the alpha", "score frames as a sequence or a batch"});
  }
}

void SoftPair::open(const Mask& reference, const Mask& prediction, const Pair& pair,
                    std::vector<double>& curves) {
  pair_ = &pair;
  masks_ = {&reference, &prediction};
  is_opened_ = {};
  curves_ = &curves;
}

Levels& SoftPair::opened(std::size_t side) {
  if (!is_opened_[side]) {
    levels_[side].open(*masks_[side], side == 0 ? reference_names : prediction_names,
                       pair_->grid());
    is_opened_[side] = true;
  }
  return levels_[side];
}

Mask SoftPair::hard_reference(const Mask& mask, const Gauge& gauge) {
  const SoftMask* soft = mask.soft();
  if (soft != nullptr && soft->hard) {
    return checked_hard(*soft, "the hard reference");
  }
  const std::optional<double> threshold = soft != nullptr ? soft->threshold : std::nullopt;
  if (!gauge.has_hard_family() ||
      (!threshold && (!gauge.has_soft_family() || has_no_levels(mask)))) {
    return mask;
  }
  if (!gauge.options().ignore.empty()) {
    throw InputError(InputError::Kind::option,
                     "ignore names values of the reference, which are lost when its levels are cut",
                     {"give the pixels to score as valid"});
  }
  Levels& levels = cut_levels_[0];
  levels.open(mask, reference_names, Grid(mask.shape(), {}));
  if (is_zero_and_one(levels)) {
    return mask;
  }
  levels.check_white();
  return cut_levels(levels, levels.level_of(threshold.value_or(0.5)), mask.shape());
}

Mask SoftPair::hard_prediction(const Mask& mask) {
  const SoftMask* soft = mask.soft();
  if (soft != nullptr && soft->hard) {
    return checked_hard(*soft, "the hard prediction");
  }
  if (soft == nullptr || !soft->threshold) {
    return mask;
  }
  Levels& levels = cut_levels_[1];
  levels.open(mask, prediction_names, Grid(mask.shape(), {}));
  levels.check_white(*soft->threshold <= 1);
  return cut_levels(levels, levels.level_of(*soft->threshold), mask.shape());
}

void SoftPair::read_salient(Bitmap& out) {
  if (has_no_levels(*masks_[0])) {
    reader_.read_binary(*masks_[0], "reference", pair_->grid(), spare_);
    out.clear(pair_->grid().frame());
    out.apply(BitOp::unite, spare_);
    return;
  }
  Levels& levels = reference();
  levels.check_range(levels.rows().height);
  // A little more than the level itself, so that 128 / 255 is not above it in any type.
  const double least = levels.white() * (128.0 / 255 + 1e-7);
  levels.at_least(least, out);
  if (levels.has_default_white() && out.count() == 0 && levels.extent()[1] > 0) {
    if (!is_zero_and_one(levels)) {
      levels.refuse_white(levels.extent()[1]);
    }
    levels.at_least(1, out);
  }
}

const Bitmap* SoftPair::valid() {
  if (pair_->ignored().box().empty()) {
    return nullptr;
  }
  valid_.assign_complement(pair_->ignored(), pair_->grid().frame());
  return &valid_;
}

const Bitmap* SoftPair::scored() {
  const SoftMask* soft = masks_[0]->soft();
  if (soft == nullptr || !soft->trimap) {
    return valid();
  }
  read_trimap(*soft->trimap);
  pair_->keep_scored(band_);
  return &band_;
}

void SoftPair::read_trimap(const AnyView& trimap) {
  check_view(trimap, "trimap");
  check_same_shape(trimap.shape, "trimap", masks_[0]->shape(), "reference");
  const auto refuse = [](const char* cause) {
    throw InputError(InputError::Kind::encoding, std::string("trimap ") + cause,
                     {"give black, white and one grey for the unknown band, such as 0, 255 and 128",
                      "give the band itself as valid"});
  };
  // The type says too little: trimaps of 0, 128 and 255 come in all of them.
  const SoftMask unbounded{trimap, 1e30};
  trimap_.open(unbounded, {"trimap", "its white"}, pair_->grid());
  const auto [low, high] = trimap_.extent();
  const double white = high <= 1 && trimap.type.kind == NumberKind::floating ? 1
                       : high <= 255                                         ? 255
                                                                             : 65535;
  trimap_.at_least(white, spare_);
  trimap_.at_least(white / 4, band_);
  const Index not_dark = band_.count();
  band_.apply(BitOp::subtract, spare_);
  Bitmap& greys = valid_;
  try {
    reader_.read_binary(trimap, "trimap", pair_->grid(), greys, &spare_);
  } catch (const std::invalid_argument&) {
    refuse("holds more than one grey");
  }
  const Index unknown = band_.count();
  if (high > white || (trimap.type.kind != NumberKind::boolean && greys.count() != unknown)) {
    refuse("holds a value that is neither black, white nor a middle grey");
  }
  if (unknown == 0 && not_dark > 0 && low == 0) {
    refuse("has no grey between its black and its white");
  }
}

} // namespace maskgauge::detail
