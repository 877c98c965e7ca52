#include "allocations.hpp"

#include <cstdint>
#include <cstdlib>
#include <new>

// Every form is replaced, since a sanitizer's own forms would not forward to the basic ones.
namespace {

using Alignment = std::align_val_t;
constexpr Alignment usual{__STDCPP_DEFAULT_NEW_ALIGNMENT__};

/// Aligned by hand, as Windows has no aligned_alloc. malloc's pointer lies just before the block.
void* take_or_null(std::size_t bytes, Alignment alignment) noexcept {
  const auto step = static_cast<std::size_t>(alignment);
  void* whole = allocations::made++ == allocations::failing ? nullptr : std::malloc(bytes + step);
  if (whole == nullptr) {
    return nullptr;
  }
  void* block = static_cast<char*>(whole) + step - reinterpret_cast<std::uintptr_t>(whole) % step;
  static_cast<void**>(block)[-1] = whole;
  return block;
}

void* take(std::size_t bytes, Alignment alignment) {
  void* block = take_or_null(bytes, alignment);
  return block != nullptr ? block : throw std::bad_alloc();
}

void give_back(void* block) noexcept {
  std::free(block != nullptr ? static_cast<void**>(block)[-1] : nullptr);
}

} // namespace

void* operator new(std::size_t bytes) { return take(bytes, usual); }
void* operator new[](std::size_t bytes) { return take(bytes, usual); }
void* operator new(std::size_t bytes, Alignment alignment) { return take(bytes, alignment); }
void* operator new[](std::size_t bytes, Alignment alignment) { return take(bytes, alignment); }
void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept {
  return take_or_null(bytes, usual);
}
void operator delete(void* block) noexcept { give_back(block); }
void operator delete[](void* block) noexcept { give_back(block); }
void operator delete(void* block, std::size_t) noexcept { give_back(block); }
void operator delete[](void* block, std::size_t) noexcept { give_back(block); }
void operator delete(void* block, Alignment) noexcept { give_back(block); }
void operator delete[](void* block, Alignment) noexcept { give_back(block); }
void operator delete(void* block, std::size_t, Alignment) noexcept { give_back(block); }
void operator delete[](void* block, std::size_t, Alignment) noexcept { give_back(block); }
