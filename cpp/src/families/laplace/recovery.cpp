#include "families/laplace/recovery.hpp"

#include <limits>
#include <numeric>
#include <utility>

namespace maskgauge::detail::laplace {
namespace {

// A window's far end is closed, which disturbs the values by about as much as there is at that end.
constexpr double rim_clearance = 0x1p40;

} // namespace

void Recovery::recover(const Network& network, Solver& solver, Shares* shares, Index* exponents) {
  network_ = &network;
  shares_ = shares;
  exponents_ = exponents;
  window_ids_.assign(network.end(), wall);
  Id begin = first_pixel;
  for (const Id end : network.region_ends) {
    recover_region(begin, end, solver);
    begin = end;
  }
}

/// Works inwards from the shore of the known pixels. Each round takes only a window of about the
/// depth that it can recover, so a limb of any length costs linear time.
void Recovery::recover_region(Id begin, Id end, Solver& solver) {
  window_.resize(end - begin);
  std::iota(window_.begin(), window_.end(), begin);
  Index depth = 256;
  for (keep_shore(); !window_.empty(); keep_shore()) {
    widen_window(depth);
    const Index exponent = shore_exponent();
    connect_window(exponent);
    solver.solve(window_network_, window_shares_.data());

    double at_rim = 0;
    for (const Id id : window_rim_) {
      at_rim = std::max(at_rim, window_shares_[id].u);
    }
    const double trusted = std::max(least_trusted, at_rim * rim_clearance);
    bool gained = false;
    for (const Id pixel : window_) {
      const double value = window_shares_[std::exchange(window_ids_[pixel], wall)].u;
      if (value >= trusted) {
        (shares_[pixel].u == 0 ? shares_[pixel].u : shares_[pixel].rest) = value;
        exponents_[pixel] = exponent;
        gained = true;
      }
    }
    if (!gained && window_rim_.empty()) {
      return; // The check of the fluxes will refuse what is left.
    }
    if (trusted > std::sqrt(least_trusted)) {
      depth *= 2;
    } else if (at_rim == 0 && gained) {
      depth = std::max<Index>(depth / 2, 16);
    }
  }
}

/// Leaves in the window only the lost pixels that are beside a known one.
void Recovery::keep_shore() {
  std::erase_if(window_, [&](Id pixel) {
    return !is_lost(pixel) ||
           std::ranges::none_of(network_->links[pixel], [&](Id other) { return is_known(other); });
  });
}

/// Adds the lost pixels within `depth` steps, and numbers all.
void Recovery::widen_window(Index depth) {
  Id next_id = first_pixel;
  for (const Id pixel : window_) {
    window_ids_[pixel] = next_id++;
  }
  for (std::size_t index = 0; depth > 0 && index < window_.size(); --depth) {
    for (const std::size_t layer_end = window_.size(); index < layer_end; ++index) {
      for (const Id other : network_->links[window_[index]]) {
        if (is_lost(other) && window_ids_[other] == wall) {
          window_ids_[other] = next_id++;
          window_.push_back(other);
        }
      }
    }
  }
}

/// A scale in which the known pixels beside the window are all below a half.
Index Recovery::shore_exponent() const {
  Index exponent = std::numeric_limits<Index>::min();
  for (const Id pixel : window_) {
    for (const Id other : network_->links[pixel]) {
      if (is_known(other)) {
        exponent = std::max(exponent, exponents_[other] + std::ilogb(size(other)) + 2);
      }
    }
  }
  return exponent;
}

void Recovery::connect_window(Index exponent) {
  Network& part = window_network_;
  part.region_ends = {first_pixel + static_cast<Id>(window_.size())};
  part.allocate(network_->step, part.end());
  window_rim_.clear();
  window_shares_.assign(part.end(), {});
  for (const Id pixel : window_) {
    const Id id = window_ids_[pixel];
    Shares sources;
    for (std::size_t face = 0; face < face_count; ++face) {
      const Id other = network_->links[pixel][face];
      part.links[id][face] = window_ids_[other];
      if (other < wall) {
        sources.rest += 2 * part.conductance[face];
      } else if (is_known(other)) {
        const double value = shifted(size(other), exponents_[other] - exponent);
        sources.add(part.conductance[face], {value, 1 - value});
      } else if (other != wall && window_ids_[other] == wall) {
        window_rim_.push_back(id);
      }
    }
    part.places[id] = network_->places[pixel];
    window_shares_[id] = sources;
  }
}

} // namespace maskgauge::detail::laplace
