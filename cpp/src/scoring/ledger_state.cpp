// A Ledger's state as doubles, which any host can store or send.
#include <maskgauge/ledger.hpp>

#include <algorithm>
#include <cmath>

namespace maskgauge {
namespace {

class StateWriter {
public:
  template <class... Parts> void operator()(const Parts&... parts) { (put(parts), ...); }
  std::vector<double> state;

private:
  void put(double value) { state.push_back(value); }
  /// In halves, each of which a double holds exactly.
  void put(std::integral auto value) {
    const auto number = static_cast<Index>(value);
    put(static_cast<double>(number >> 32));
    put(static_cast<double>(number & 0xffffffff));
  }
  template <class T> void put(const std::vector<T>& values) {
    put(values.size());
    for (const T& value : values) {
      put(value);
    }
  }
};

class StateReader {
public:
  explicit StateReader(std::span<const double> state) : left_(state) {}

  static void require(bool fits) {
    if (!fits) {
      throw std::invalid_argument("state is damaged, or was saved with other metrics");
    }
  }
  template <class... Parts> void operator()(Parts&... parts) { (take(parts), ...); }
  [[nodiscard]] bool empty() const { return left_.empty(); }

private:
  void take(double& value) {
    require(!left_.empty());
    value = left_.front();
    left_ = left_.subspan(1);
  }
  template <std::integral T> void take(T& value) {
    double high = 0;
    double low = 0;
    (*this)(high, low);
    require(std::abs(high) <= 0x1p31 && std::abs(low) < 0x1p32);
    value = static_cast<T>(static_cast<Index>(high) << 32 | static_cast<Index>(low));
  }
  template <class T> void take(std::vector<T>& values) {
    std::size_t size = 0;
    take(size);
    require(size <= left_.size());
    values.resize(size);
    for (T& value : values) {
      take(value);
    }
  }

  std::span<const double> left_;
};

void visit_totals(auto& state, auto& visit) {
  visit(state.sums, state.worst, state.objects, state.spurious, state.sequences);
}

void visit_object(auto& object, auto& visit) {
  visit(object.sums, object.infinite, object.frames, object.spurious);
}

} // namespace

std::vector<double> Ledger::save() const {
  std::vector<Index> trace(trace_.size() / sizeof(Index));
  std::copy_n(trace_.begin(), trace.size() * sizeof(Index),
              std::as_writable_bytes(std::span(trace)).begin());
  StateWriter write;
  write(frames_, open_frames_, last_frame_.value_or(0), trace, absent_, finished_.infinite,
        finished_.curves, curves_, before_.labels, before_.counted, before_.values,
        objects_.state().size());
  visit_totals(finished_.means.state(), write);
  for (const auto& [label, object] : objects_.state()) {
    write(label);
    visit_object(object, write);
  }
  return std::move(write.state);
}

void Ledger::restore(std::span<const double> state) {
  Ledger to(gauge_, count_empty_);
  Index last_frame = 0;
  std::vector<Index> trace;
  std::size_t count = 0;
  Aggregator::State totals;
  ObjectMeans::State objects;

  StateReader read(state);
  read(to.frames_, to.open_frames_, last_frame, trace, to.absent_, to.finished_.infinite,
       to.finished_.curves, to.curves_, to.before_.labels, to.before_.counted, to.before_.values,
       count);
  visit_totals(totals, read);
  for (; count > 0; --count) {
    Label label = 0;
    read(label);
    visit_object(objects[label], read);
  }
  const std::size_t width = gauge_.columns().size();
  StateReader::require(read.empty() && to.finished_.infinite.size() == width &&
                       to.curves_.size() == curves_.size() &&
                       to.finished_.curves.size() == curves_.size() &&
                       to.absent_.size() == (to.frames_ == 0 ? 0 : width) &&
                       to.before_.counted.size() == to.before_.size() &&
                       to.before_.values.size() == to.before_.size() * width);

  to.last_frame_ = to.open_frames_ > 0 ? std::optional(last_frame) : std::nullopt;
  const std::span<const std::byte> bytes = std::as_bytes(std::span(trace));
  to.trace_.assign(bytes.begin(), bytes.end());
  to.finished_.means = Aggregator(gauge_.columns(), std::move(totals));
  to.objects_ = ObjectMeans(gauge_.columns(), std::move(objects));
  *this = std::move(to);
}

} // namespace maskgauge
