// Gives the `lowtide` program mimalloc, whose own operator new ignores the new-handler and aborts.
#include <mimalloc.h>

#include <new>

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
