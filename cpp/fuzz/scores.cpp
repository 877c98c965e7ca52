// libFuzzer target: every family and both distance transforms, against their plain versions.
#include "../tests/plain/plain.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  plain::compare({data, size});
  return 0;
}
