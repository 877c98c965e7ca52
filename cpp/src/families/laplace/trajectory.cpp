#include "families/laplace/trajectory.hpp"

#include <cmath>
#include <limits>
#include <tuple>
#include <unordered_set>

namespace maskgauge::detail::laplace {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();

/// Motion along one axis of a pixel, which spans 0 to 1.
class Drift {
public:
  /// From the speeds at 0 and at 1, and the position.
  Drift(double low, double high, double at)
      : at_(at), speed_(low * (1 - at) + high * at), gain_(high - low),
        exit_speed_(speed_ > 0 ? high : low) {}

  [[nodiscard]] std::size_t exit_side() const { return speed_ > 0 ? 1 : 0; }

  [[nodiscard]] double time_to_exit() const {
    if (speed_ > 0 ? exit_speed_ <= 0 : speed_ == 0 || exit_speed_ >= 0) {
      return never;
    }
    const double steady = (static_cast<double>(exit_side()) - at_) / speed_;
    const double growth = gain_ * steady;
    if (std::abs(growth) > 0.5) {
      return (std::log(std::abs(exit_speed_)) - std::log(std::abs(speed_))) / gain_;
    }
    return growth == 0 ? steady : std::log1p(growth) / gain_;
  }

  [[nodiscard]] double position_after(double time) const {
    if (speed_ == 0) {
      return at_;
    }
    const double way = gain_ == 0 ? time : std::expm1(gain_ * time) / gain_;
    return std::clamp(at_ + speed_ * way, 0.0, 1.0);
  }

private:
  double at_;
  double speed_;
  double gain_;
  double exit_speed_;
};

} // namespace

Trajectory trajectory_at(const Network& network, const Flow* flows, Id pixel, std::size_t face) {
  const bool rising = network.links[pixel][face] == inner;
  std::array<double, 2> at{0.5, 0.5}; // x and y within the pixel
  at[face / 2] = static_cast<double>(face % 2);
  Trajectory points;
  const auto add_point = [&] {
    const Place place = network.places[pixel];
    points.push_back({place.y + at[1] - 0.5, place.x + at[0] - 0.5});
  };

  // Every step goes with the flux through a face, so no pixel comes twice. In a pocket between
  // walls the flux can be mere rounding, and lead nowhere: the trajectory then backs out of it.
  std::vector<std::pair<Id, std::array<double, 2>>> entered;
  std::unordered_set<Id> dead_ends;
  for (add_point(); pixel >= first_pixel;) {
    PerFace<double> out = flows[pixel].parts;
    for (std::size_t each = 0; each < face_count; ++each) {
      const bool is_closed = dead_ends.contains(network.links[pixel][each]);
      out[each] = is_closed ? 0 : rising ? out[each] : -out[each];
    }
    if (std::ranges::max(out) <= 0) {
      if (entered.empty()) {
        break;
      }
      dead_ends.insert(pixel);
      std::tie(pixel, at) = entered.back();
      entered.pop_back();
      points.pop_back();
      continue;
    }
    entered.emplace_back(pixel, at);
    const std::array drifts{Drift(-out[west], out[east], at[0]),
                            Drift(-out[north], out[south], at[1])};
    const std::array times{drifts[0].time_to_exit(), drifts[1].time_to_exit()};
    const std::size_t axis = times[1] < times[0] ? 1 : 0;
    if (times[axis] != never) {
      face = 2 * axis + drifts[axis].exit_side();
      at[1 - axis] = drifts[1 - axis].position_after(times[axis]);
    } else {
      // It runs into a saddle, from which either way out will do.
      face = static_cast<std::size_t>(std::ranges::max_element(out) - out.begin());
      at[1 - face / 2] = drifts[1 - face / 2].position_after(never);
    }
    at[face / 2] = static_cast<double>(face % 2);
    add_point();
    at[face / 2] = 1 - at[face / 2];
    pixel = network.links[pixel][face];
  }
  if (!rising) {
    std::ranges::reverse(points);
  }
  return points;
}

} // namespace maskgauge::detail::laplace
