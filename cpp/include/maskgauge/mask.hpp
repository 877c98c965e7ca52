// The forms in which a score takes a mask.
#pragma once

#include <maskgauge/packed_mask.hpp>
#include <maskgauge/view.hpp>

#include <memory>
#include <variant>

namespace maskgauge {
namespace detail {
struct ReferenceCache;
}
struct SoftMask;

/// A reference that is scored against many predictions. It copies what it needs from the mask, and
/// keeps its share of each score's work between calls. Threads may share one.
class Reference {
public:
  explicit Reference(PackedMask mask);
  explicit Reference(const AnyView& mask) : Reference(PackedMask(mask)) {}

  [[nodiscard]] const PackedMask& mask() const { return mask_; }
  [[nodiscard]] detail::ReferenceCache& cache() const { return *cache_; }

private:
  PackedMask mask_;
  std::shared_ptr<detail::ReferenceCache> cache_;
};

/// A parameter type: a view, a PackedMask, a Reference or a SoftMask converts to it. It owns
/// nothing.
class Mask {
public:
  template <class T> Mask(const View<T>& view) : source_(AnyView(view)) {}
  Mask(const AnyView& view) : source_(view) {}
  Mask(const PackedMask& mask) : source_(&mask) {}
  Mask(const Reference& reference) : source_(&reference.mask()), reference_(&reference) {}
  Mask(const SoftMask& mask);

  [[nodiscard]] const Dims& shape() const {
    const AnyView* dense = view();
    return dense != nullptr ? dense->shape : packed().shape();
  }
  /// Null unless the mask is a view.
  [[nodiscard]] const AnyView* view() const { return std::get_if<AnyView>(&source_); }
  [[nodiscard]] const PackedMask& packed() const { return *std::get<const PackedMask*>(source_); }
  /// Null unless the mask is a Reference.
  [[nodiscard]] const Reference* reference() const { return reference_; }
  /// Null unless the mask is a SoftMask, whose levels are then its view.
  [[nodiscard]] const SoftMask* soft() const { return soft_; }

private:
  std::variant<AnyView, const PackedMask*> source_;
  const Reference* reference_ = nullptr;
  const SoftMask* soft_ = nullptr;
};

} // namespace maskgauge
