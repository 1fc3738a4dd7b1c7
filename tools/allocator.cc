// Gives the `lowtide` program mimalloc, whose own operator new ignores the new-handler and aborts.
#include <mimalloc.h>
#include <sys/mman.h>

#include <memory>
#include <new>

namespace {

/// A job of a million keys spends a third of its time on misses in the page tables, unless its heap
/// is in huge pages. mimalloc's first segment, in which a small run stays, keeps small ones. Its
/// own option for this would also take pages from the pool that a machine reserves for a database.
[[gnu::constructor]] void offer_huge_pages() {
  constexpr std::size_t kAlignment = std::size_t{64} << 20U;
  constexpr std::size_t kBytes = std::size_t{16} << 30U;
  mi_free(mi_malloc(1));
  std::size_t mapped = kBytes + kAlignment;
  void* start = mmap(nullptr, mapped, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) return;
  std::align(kAlignment, kBytes, start, mapped);
  madvise(start, kBytes, MADV_HUGEPAGE);
  mi_manage_os_memory(start, kBytes, /*is_committed=*/true, /*is_large=*/false, /*is_zero=*/true,
                      -1);
}

}  // namespace

void* operator new(std::size_t size) {
  for (;;) {
    if (void* block = mi_malloc(size)) return block;
    const std::new_handler handler = std::get_new_handler();
    if (handler == nullptr) throw std::bad_alloc();
    handler();
  }
}

void operator delete(void* block) noexcept { mi_free(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { mi_free(block); }
