#include "tracking/shape_filter/track.hpp"

#include <mutex>

namespace maskgauge::detail {

struct TrackPool::Spares {
  std::mutex mutex; // A step may end its life on any thread.
  std::array<std::unique_ptr<Track>, 8> tracks;
  std::size_t count = 0;
};

TrackPool::TrackPool() : spares_(std::make_shared<Spares>()) {}

std::shared_ptr<Track> TrackPool::take() {
  std::unique_ptr<Track> track;
  if (const std::scoped_lock lock(spares_->mutex); spares_->count > 0) {
    track = std::move(spares_->tracks[--spares_->count]);
  }
  return {track ? track.release() : new Track, [home = std::weak_ptr(spares_)](Track* used) {
            std::unique_ptr<Track> owned(used);
            if (const auto spares = home.lock()) {
              const std::scoped_lock lock(spares->mutex);
              if (spares->count < spares->tracks.size()) {
                spares->tracks[spares->count++] = std::move(owned);
              }
            }
          }};
}

} // namespace maskgauge::detail
