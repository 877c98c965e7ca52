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
  /// Starts on a raw stream, which is to be taken at most `most_taken` bytes at a time. The stream
  /// is followed by BitStream::padding more bytes, of any value, and outlives its use here.
  void start(std::span<const std::uint8_t> stream, Index most_taken);
  /// The next `count` bytes, or null if the stream ends before. They stay until the next call, and
  /// 64 bytes after them may be read.
  const std::uint8_t* take(Index count) {
    if (output_.next - unread_ < count && !inflate_for(count)) {
      return nullptr;
    }
    unread_ += count;
    return unread_ - count;
  }
  /// The input that follows the stream's last block, once `take` has given null.
  [[nodiscard]] std::span<const std::uint8_t> trailer() const;

private:
  enum class Block : std::uint8_t { none, stored, fixed, dynamic };

  bool inflate_for(Index count);
  void start_block();
  void read_codes();
  void copy_stored();
  void decode_block();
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
  Index capacity_ = 0;
  InflatedBytes output_{};
  const std::uint8_t* unread_ = nullptr;
};

} // namespace maskgauge::detail
