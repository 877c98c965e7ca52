// libFuzzer target: two bytes of size, then the text of a segmentation, or MOTS text.
#include <maskgauge/rle.hpp>
#include <maskgauge/tracks.hpp>

#include <cstdlib>

namespace mg = maskgauge;

namespace {

void check_segmentation(mg::Index height, mg::Index width, std::string_view text) {
  std::array<mg::RunMask, 1> masks;
  mg::RunMask& mask = masks[0];
  mask.reset(height + 1, width + 1);
  mg::read_segmentation(text, mask);
  mg::Index end = 0;
  for (const mg::RunMask::Run run : mask.runs) {
    if (run.begin < end || run.end <= run.begin || run.end > mask.height * mask.width) {
      std::abort();
    }
    end = run.end;
  }
  const std::array<mg::Label, 1> labels{1};
  if (mg::pack_runs(mask.height, mask.width, masks, labels).area(1) != mask.area() ||
      mg::common_pixels(mask, mask) != mask.area()) {
    std::abort();
  }
}

void check_text(std::string_view text) {
  const auto [annotations, size] = mg::read_mots_text(text, "text");
  const mg::PairedAnnotations paired{annotations, annotations, {{0, 1, size}, {1, 0, size}}};
  static_cast<void>(mg::score_tracks(mg::tracked_frames(paired)));
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 3) {
    return 0;
  }
  const std::string_view text(reinterpret_cast<const char*>(data) + 2, size - 2);
  try {
    text[0] == '[' || text[0] == '{' ? check_segmentation(data[0], data[1], text)
                                     : check_text(text);
  } catch (const std::invalid_argument&) {
    return 0;
  }
  return 0;
}
