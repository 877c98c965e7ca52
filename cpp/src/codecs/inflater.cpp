#include "codecs/inflater.hpp"

#include "base/kernels/dispatch.hpp"

#include <bit>
#include <cstring>
#include <limits>
#include <utility>

namespace maskgauge::detail {
namespace {

constexpr Index window = 32768;      // how far back a copy can reach
constexpr Index read_ahead = 12288;  // fits the first-level cache, with room for what is copied
constexpr Index most_kept = 1 << 18; // bytes that were read; then all but the window are dropped
constexpr std::size_t length_symbols = 288;
constexpr std::size_t distance_symbols = 32;

[[noreturn]] void refuse(const char* damage) {
  throw std::invalid_argument(std::string("its compressed data ") + damage);
}

/// Entries without the length of their code (section 3.2.5).
constexpr auto length_entries = [] {
  std::array<std::uint32_t, length_symbols> entries{};
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    entries[byte] = byte << 16 | PrefixCode::literal;
  }
  entries[256] = PrefixCode::end_of_block;
  for (std::uint32_t index = 0, length = 3; index < 28; ++index) {
    const std::uint32_t extra_bits = index < 8 ? 0 : index / 4 - 1;
    entries[257 + index] = length << 16 | extra_bits;
    length += 1U << extra_bits;
  }
  entries[285] = 258U << 16;
  entries[286] = entries[287] = PrefixCode::invalid;
  return entries;
}();

constexpr auto distance_entries = [] {
  std::array<std::uint32_t, distance_symbols> entries{};
  for (std::uint32_t index = 0, distance = 1; index < 30; ++index) {
    const std::uint32_t extra_bits = index < 4 ? 0 : index / 2 - 1;
    entries[index] = distance << 16 | extra_bits;
    distance += 1U << extra_bits;
  }
  entries[30] = entries[31] = PrefixCode::invalid;
  return entries;
}();

/// Builds the code in which symbol i has lengths[i] bits and stands for entries[i].
void build(std::span<const std::uint8_t> lengths, const std::uint32_t* entries, PrefixCode& code) {
  std::array<std::uint16_t, PrefixCode::most_symbols> symbols{};
  std::size_t used = 0;
  for (std::size_t symbol = 0; symbol < lengths.size(); ++symbol) {
    symbols[used] = static_cast<std::uint16_t>(symbol);
    used += lengths[symbol] != 0 ? 1 : 0;
  }
  std::ranges::fill(code.count_of_length, 0);
  for (const std::size_t symbol : std::span(symbols).first(used)) {
    ++code.count_of_length[lengths[symbol]];
  }
  std::array<std::int32_t, PrefixCode::longest + 2> places{};
  int table_bits = 0;
  for (int length = 1, free_patterns = 1; length <= PrefixCode::longest; ++length) {
    const std::int32_t count = code.count_of_length[length];
    free_patterns = 2 * free_patterns - count;
    if (free_patterns < 0) {
      refuse("have more codes than fit their lengths");
    }
    places[length + 1] = places[length] + count;
    table_bits = count > 0 ? std::min(length, PrefixCode::most_table_bits) : table_bits;
  }
  for (const std::size_t symbol : std::span(symbols).first(used)) {
    code.sorted[places[lengths[symbol]]++] = entries[symbol] + lengths[symbol] * 0x101U;
  }

  // The table doubles for each length. Codes count upward, but the stream has their bits reversed.
  code.table[0] = PrefixCode::not_in_table;
  const std::uint32_t* entry = code.sorted;
  std::uint32_t reversed = 0;
  for (int length = 1; length <= table_bits; ++length) {
    const std::uint32_t half = 1U << (length - 1);
    std::copy_n(code.table, half, code.table + half);
    for (std::int32_t count = code.count_of_length[length]; count > 0; --count) {
      code.table[reversed] = *entry++;
      const std::uint32_t carry = std::bit_floor((reversed ^ (2 * half - 1)) | 1);
      reversed = (reversed & (carry - 1)) | carry;
    }
  }
  code.table_mask = (1U << table_bits) - 1;
}

struct FixedCodes {
  FixedCodes() {
    std::array<std::uint8_t, length_symbols> bits{};
    for (std::size_t symbol = 0; symbol < bits.size(); ++symbol) {
      bits[symbol] = symbol < 144 || symbol >= 280 ? 8 : symbol < 256 ? 9 : 7;
    }
    build(bits, length_entries.data(), lengths);
    bits.fill(5);
    build(std::span(bits).first(distance_symbols), distance_entries.data(), distances);
  }
  PrefixCode lengths{};
  PrefixCode distances{};
};

} // namespace

void Inflater::start(std::span<const std::uint8_t> stream, Index row_size) {
  input_ = {stream.data(), stream.data() + stream.size(), 0, 0};
  block_ = Block::none;
  is_last_block_ = false;
  row_size_ = row_size;
  constexpr Index slack = InflatedBytes::slack;
  std::uint8_t* begin = buffer_.reserve(most_kept + row_size + read_ahead + 2 * slack) + slack;
  output_ = {begin, begin, begin};
  unread_ = begin;
}

std::span<const std::uint8_t> Inflater::take_rows(Index most_rows) {
  inflate_ahead();
  const Index size = std::min(most_rows, (output_.next - unread_) / row_size_) * row_size_;
  return {std::exchange(unread_, unread_ + size), static_cast<std::size_t>(size)};
}

bool Inflater::is_at_end() {
  inflate_ahead();
  return output_.next == unread_;
}

void Inflater::inflate_ahead() {
  if (unread_ - output_.begin > most_kept) {
    const std::uint8_t* kept = unread_ - window;
    const Index moved = kept - output_.begin;
    std::memmove(output_.begin, kept, static_cast<std::size_t>(output_.next - kept));
    output_.next -= moved;
    unread_ -= moved;
  }
  output_.goal = unread_ + row_size_ + read_ahead;
  while (output_.next < output_.goal && !(block_ == Block::none && is_last_block_)) {
    if (block_ == Block::none) {
      start_block();
    }
    block_ == Block::stored ? copy_stored()
                            : decode_block(kernels<InflateKernels>().inflate_bytes, output_);
  }
}

std::span<const EqualRun> Inflater::take_runs(Index size, Index most_runs) {
  EqualRun* first = runs_.reserve(most_runs + InflatedRuns::slack + 1);
  *first = {0, 0};
  std::array<const EqualRun*, InflatedRuns::blocks> before_block{first};
  InflatedRuns output{first, first + most_runs, static_cast<std::int32_t>(size + 1),
                      before_block.data()};
  while (!is_last_block_) {
    start_block();
    if (block_ != Block::stored) {
      decode_block(kernels<InflateKernels>().inflate_runs, output);
    }
    if (block_ == Block::stored ? stored_left_ > 0 : block_ != Block::none) {
      return {};
    }
  }
  if (output.last->end != size) {
    return {};
  }
  output.last[1] = {std::numeric_limits<std::int32_t>::max(), 0};
  return {first, output.last + 2};
}

const std::uint8_t* Inflater::next_whole_byte() const { return input_.next - input_.count / 8; }

std::span<const std::uint8_t> Inflater::trailer() const { return {next_whole_byte(), input_.end}; }

void Inflater::check_input() const {
  if (next_whole_byte() > input_.end) {
    refuse("end early");
  }
}

std::uint32_t Inflater::take_bits(std::uint32_t count) {
  refill(input_);
  const auto bits = static_cast<std::uint32_t>(input_.bits & ((1U << count) - 1));
  drop_bits(input_, count);
  check_input();
  return bits;
}

void Inflater::start_block() {
  is_last_block_ = take_bits(1) != 0;
  switch (take_bits(2)) {
  case 0:
    block_ = Block::stored;
    take_bits(input_.count % 8);
    stored_left_ = take_bits(16);
    if ((take_bits(16) ^ 0xffff) != stored_left_) {
      refuse("have a block of two sizes");
    }
    input_ = {next_whole_byte(), input_.end, 0, 0};
    return;
  case 1:
    block_ = Block::fixed;
    return;
  case 2:
    block_ = Block::dynamic;
    read_codes();
    return;
  default:
    refuse("have a block of unknown type");
  }
}

/// Section 3.2.7.
void Inflater::read_codes() {
  const std::size_t length_count = 257 + take_bits(5);
  const std::size_t total = length_count + 1 + take_bits(5);
  constexpr std::array<std::uint8_t, 19> order{16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                               11, 4,  12, 3, 13, 2, 14, 1, 15};
  std::array<std::uint8_t, order.size()> header_lengths{};
  for (const std::uint8_t symbol : std::span(order).first(4 + take_bits(4))) {
    header_lengths[symbol] = static_cast<std::uint8_t>(take_bits(3));
  }
  PrefixCode& header_code = distances_;
  build(header_lengths, length_entries.data(), header_code);

  std::array<std::uint8_t, length_symbols + distance_symbols> lengths{};
  for (std::size_t count = 0; count < total;) {
    refill(input_);
    const std::uint32_t entry = look_up(header_code, input_.bits);
    take_bits(entry & 63);
    const auto symbol = static_cast<std::uint8_t>(entry >> 16);
    const std::size_t repeats = symbol < 16    ? 1
                                : symbol == 16 ? 3 + take_bits(2)
                                : symbol == 17 ? 3 + take_bits(3)
                                               : 11 + take_bits(7);
    if (entry == PrefixCode::invalid || repeats > total - count || (symbol == 16 && count == 0)) {
      refuse("have an invalid table of codes");
    }
    if (symbol < 16) {
      lengths[count] = symbol;
    } else if (symbol == 16) {
      std::fill_n(&lengths[count], repeats, lengths[count - 1]);
    }
    count += repeats;
  }
  build(std::span(lengths).first(length_count), length_entries.data(), lengths_);
  build(std::span(lengths).first(total).subspan(length_count), distance_entries.data(), distances_);
}

void Inflater::copy_stored() {
  if (stored_left_ > input_.end - input_.next) {
    refuse("end early");
  }
  const Index count = std::min<Index>(stored_left_, output_.goal - output_.next);
  output_.next = std::copy_n(input_.next, count, output_.next);
  input_.next += count;
  stored_left_ -= count;
  block_ = stored_left_ == 0 ? Block::none : block_;
}

template <class Kernel, class Output> void Inflater::decode_block(Kernel kernel, Output& output) {
  static const FixedCodes fixed;
  const InflateStop stop = block_ == Block::fixed
                               ? kernel(input_, fixed.lengths, fixed.distances, output)
                               : kernel(input_, lengths_, distances_, output);
  check_input();
  if (stop == InflateStop::end_of_block) {
    block_ = Block::none;
  } else if (stop != InflateStop::goal) {
    refuse(stop == InflateStop::bad_code ? "have an invalid code" : "have an invalid distance");
  }
}

} // namespace maskgauge::detail
