// libFuzzer target: two bytes of size, then a compressed counts string.
#include <maskgauge/rle.hpp>

#include <cstdlib>
#include <numeric>

namespace mg = maskgauge;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 2) {
    return 0;
  }
  const mg::Index height = data[0];
  const mg::Index width = data[1];
  try {
    const std::string text(data + 2, data + size);
    std::vector<mg::RleObject> objects{{1, mg::parse_rle_counts(text)}};
    auto& counts = objects[0].counts;
    // Runs rarely add up by chance, so most that fall short are made to.
    const mg::Index total = std::accumulate(counts.begin(), counts.end(), mg::Index{0});
    if (total < height * width && size % 8 != 0) {
      counts.push_back(height * width - total);
    }
    mg::Index area = 0;
    for (std::size_t run = 1; run < counts.size(); run += 2) {
      area += counts[run];
    }
    if (mg::decode_rle(height, width, objects).area(1) != area) {
      std::abort();
    }
  } catch (const std::invalid_argument&) {
    return 0;
  }
  return 0;
}
