// The order of elimination: nested dissection (George, 1973) along the lines of the lattice.
#pragma once

#include "families/laplace/lattice.hpp"

#include <span>

namespace maskgauge::detail::laplace {

inline constexpr std::uint32_t none = ~std::uint32_t{0};

/// A dense step of the elimination. Its members are its pivots, which it eliminates, then the later
/// nodes that those are joined to.
struct Front {
  std::size_t first_member = 0;
  std::uint32_t pivots = 0;
  std::uint32_t members = 0;
  std::array<std::uint32_t, 2> children{none, none};
  std::uint32_t tile = none;
};

struct Member {
  Id id;
  std::uint32_t parent_row; ///< for a member that is no pivot, its place in the parent front
};

/// A line of the lattice. It never passes through the inside of a tile.
struct Cut {
  std::size_t axis;
  std::int32_t at;
};

class Dissection {
public:
  void clear();
  /// Gives back the memory that only `add` uses.
  void free_scratch();
  /// Plans a region, and gives the index of its last front. `tiles` holds each tile's centre and
  /// number. Both spans are reordered.
  std::uint32_t add(std::span<Node> nodes, std::span<Node> tiles);

  /// Children come before their parent.
  [[nodiscard]] std::span<const Front> fronts() const { return fronts_; }
  [[nodiscard]] std::span<const Member> members(const Front& front) const {
    return {members_.data() + front.first_member, front.members};
  }

private:
  using Halves = std::array<std::span<Node>, 2>;

  std::uint32_t dissect(std::span<Node> nodes, std::span<Node> tiles, std::size_t parent_begin,
                        std::size_t parent_end);
  Halves split(std::span<Node> nodes, const Cut& cut, std::size_t& path_end);

  std::vector<Front> fronts_;
  std::vector<Member> members_;
  std::size_t member_count_ = 0;
  std::vector<Node> path_; ///< the members of the fronts from the root to the current one
  std::vector<Node> spare_;
  std::vector<std::uint32_t> counts_;
};

} // namespace maskgauge::detail::laplace
