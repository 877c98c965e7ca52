// The register of score families. A family that is listed here reaches every interface.
#pragma once

#include <maskgauge/boundary.hpp>
#include <maskgauge/boundary_iou.hpp>
#include <maskgauge/laplace.hpp>
#include <maskgauge/matte.hpp>
#include <maskgauge/overlap.hpp>
#include <maskgauge/perceptual.hpp>
#include <maskgauge/saliency.hpp>
#include <maskgauge/sobolev.hpp>
#include <maskgauge/surface.hpp>
#include <maskgauge/volume.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <variant>
#include <vector>

namespace maskgauge {

using Family = std::variant<Overlap, Perceptual, Sobolev, Laplace, Boundary, BoundaryIou, Surface,
                            Volume, Matte, MatteDifference, Saliency>;

/// A slot for each family, in the order of Family.
template <template <class> class Slot> struct PerFamily {
  std::optional<Slot<Overlap>> overlap{};
  std::optional<Slot<Perceptual>> perceptual{};
  std::optional<Slot<Sobolev>> sobolev{};
  std::optional<Slot<Laplace>> laplace{};
  std::optional<Slot<Boundary>> boundary{};
  std::optional<Slot<BoundaryIou>> boundary_iou{};
  std::optional<Slot<Surface>> surface{};
  std::optional<Slot<Volume>> volume{};
  std::optional<Slot<Matte>> matte{};
  std::optional<Slot<MatteDifference>> matte_difference{};
  std::optional<Slot<Saliency>> saliency{};

  static auto slots(auto& self) {
    return std::tie(self.overlap, self.perceptual, self.sobolev, self.laplace, self.boundary,
                    self.boundary_iou, self.surface, self.volume, self.matte, self.matte_difference,
                    self.saliency);
  }
};

template <class F> using ParametersOf = F;
template <class F> using ScoresOf = typename F::Scores;

/// The families to compute: `{.perceptual = Perceptual{}, .surface = Surface{.pooled = true}}`.
using Metrics = PerFamily<ParametersOf>;
/// One object's scores in one frame. A family that was not asked for is empty.
using Scores = PerFamily<ScoresOf>;

/// A family with a suffix for its scores' names, so that one family can be asked for twice.
struct Metric {
  Family family;
  std::string suffix{};
  bool operator==(const Metric&) const = default;
};

/// The families that are set, as a list. With none set, overlap and perceptual.
std::vector<Metric> listed(const Metrics& metrics);

const char* name_of(const Family& family);
/// In the order of Family.
std::vector<std::string> family_names();
/// A family with its defaults, by its own name or by that of one of its scores, or an InputError.
Family family_named(std::string_view name);

} // namespace maskgauge
