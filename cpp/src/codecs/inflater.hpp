// DEFLATE (RFC 1951), for streams that are mostly long runs. General inflaters spend several times
// as long on a mask, since they write all of it to memory and then sum it for the checksum.
#pragma once

#include "base/buffer.hpp"
#include "codecs/kernels/inflate.hpp"

#include <span>

namespace maskgauge::detail {

/// Inflates a little ahead of its reader, so that the bytes stay in the cache. Damage throws
/// std::invalid_argument. Memory is kept for reuse.
class Inflater {
public:
  /// Starts on a raw stream, which is followed by BitStream::padding more bytes, of any value.
  void start(std::span<const std::uint8_t> stream, Index row_size);
  /// The next whole rows, at most `most_rows`; none if the stream ends before the first does. They
  /// stay until the next call, and some hundred bytes on either side of them may be read.
  std::span<const std::uint8_t> take_rows(Index most_rows);
  /// Whether the stream ends with the rows that were taken.
  bool is_at_end();
  /// In place of taking rows: the whole stream as runs, and one more that never ends. None unless
  /// it has `size` bytes, all compressed, in at most `most_runs`; then start again.
  std::span<const EqualRun> take_runs(Index size, Index most_runs);
  /// The input that follows the stream's last block, once it is at its end.
  [[nodiscard]] std::span<const std::uint8_t> trailer() const;

private:
  enum class Block : std::uint8_t { none, stored, fixed, dynamic };

  void inflate_ahead();
  void start_block();
  void read_codes();
  void copy_stored();
  template <class Kernel, class Output> void decode_block(Kernel kernel, Output& output);
  std::uint32_t take_bits(std::uint32_t count);
  /// The first byte of which no bit was consumed.
  [[nodiscard]] const std::uint8_t* next_whole_byte() const;
  void check_input() const;

  BitStream input_{};
  Block block_ = Block::none;
  bool is_last_block_ = false;
  Index stored_left_ = 0;
  PrefixCode lengths_;
  PrefixCode distances_;
  Buffer<std::uint8_t> buffer_;
  Buffer<EqualRun> runs_;
  Index row_size_ = 0;
  InflatedBytes output_{};
  const std::uint8_t* unread_ = nullptr;
};

} // namespace maskgauge::detail
