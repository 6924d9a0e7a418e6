// The functions that GCC calls under -fsanitize=thread: one before each load and store, and one in place of each atomic
// operation. Every atomic here is sequentially consistent, which satisfies any order that the program asks for.
#include "gpu/capture/standin/host_uses.h"

namespace gridlens::capture::standin {
namespace {

/// An operation that adds nothing to the value is a way of reading it.
template <class T>
[[gnu::always_inline]] inline void note_update(const volatile T* at, T operand) {
    note_use(at, sizeof(T), operand == 0 ? HostUse::Poll : HostUse::Signal);
}

template <class T>
[[gnu::always_inline]] inline void note_exchange(const volatile T* at) {
    note_use(at, sizeof(T), HostUse::Poll);
    note_use(at, sizeof(T), HostUse::Signal);
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses)
#define GRIDLENS_ACCESS_HOOKS(bytes)                                                   \
    void __tsan_read##bytes(void* at) { note_use(at, bytes, HostUse::Read); }          \
    void __tsan_write##bytes(void* at) { note_use(at, bytes, HostUse::Write); }        \
    void __tsan_volatile_read##bytes(void* at) { note_use(at, bytes, HostUse::Poll); } \
    void __tsan_volatile_write##bytes(void* at) { note_use(at, bytes, HostUse::Signal); }

#define GRIDLENS_UPDATE_HOOK(bits, operation)                                               \
    u##bits __tsan_atomic##bits##_##operation(volatile void* pointer, u##bits value, int) { \
        auto* const at = static_cast<volatile u##bits*>(pointer);                           \
        note_update(at, value);                                                             \
        return __atomic_##operation(at, value, __ATOMIC_SEQ_CST);                           \
    }

#define GRIDLENS_COMPARE_HOOK(bits, strength)                                                                          \
    bool __tsan_atomic##bits##_compare_exchange_##strength(volatile void* pointer, void* expected, u##bits value, int, \
                                                           int) {                                                      \
        auto* const at = static_cast<volatile u##bits*>(pointer);                                                      \
        note_exchange(at);                                                                                             \
        return __atomic_compare_exchange_n(at, static_cast<u##bits*>(expected), value, false, __ATOMIC_SEQ_CST,        \
                                           __ATOMIC_SEQ_CST);                                                          \
    }

#define GRIDLENS_ATOMIC_HOOKS(bits)                                                              \
    u##bits __tsan_atomic##bits##_load(const volatile void* pointer, int) {                      \
        note_use(pointer, bits / 8, HostUse::Poll);                                              \
        return __atomic_load_n(static_cast<const volatile u##bits*>(pointer), __ATOMIC_SEQ_CST); \
    }                                                                                            \
    void __tsan_atomic##bits##_store(volatile void* pointer, u##bits value, int) {               \
        note_use(pointer, bits / 8, HostUse::Signal);                                            \
        __atomic_store_n(static_cast<volatile u##bits*>(pointer), value, __ATOMIC_SEQ_CST);      \
    }                                                                                            \
    u##bits __tsan_atomic##bits##_exchange(volatile void* pointer, u##bits value, int) {         \
        auto* const at = static_cast<volatile u##bits*>(pointer);                                \
        note_exchange(at);                                                                       \
        return __atomic_exchange_n(at, value, __ATOMIC_SEQ_CST);                                 \
    }                                                                                            \
    GRIDLENS_UPDATE_HOOK(bits, fetch_add)                                                        \
    GRIDLENS_UPDATE_HOOK(bits, fetch_sub)                                                        \
    GRIDLENS_UPDATE_HOOK(bits, fetch_and)                                                        \
    GRIDLENS_UPDATE_HOOK(bits, fetch_or)                                                         \
    GRIDLENS_UPDATE_HOOK(bits, fetch_xor)                                                        \
    GRIDLENS_UPDATE_HOOK(bits, fetch_nand)                                                       \
    GRIDLENS_COMPARE_HOOK(bits, strong)                                                          \
    GRIDLENS_COMPARE_HOOK(bits, weak)

extern "C" {

GRIDLENS_ACCESS_HOOKS(1)
GRIDLENS_ACCESS_HOOKS(2)
GRIDLENS_ACCESS_HOOKS(4)
GRIDLENS_ACCESS_HOOKS(8)
GRIDLENS_ACCESS_HOOKS(16)
GRIDLENS_ATOMIC_HOOKS(8)
GRIDLENS_ATOMIC_HOOKS(16)
GRIDLENS_ATOMIC_HOOKS(32)
GRIDLENS_ATOMIC_HOOKS(64)

void __tsan_read_range(void* at, long bytes) { note_use(at, bytes, HostUse::Read); }
void __tsan_write_range(void* at, long bytes) { note_use(at, bytes, HostUse::Write); }
void __tsan_vptr_update(void* at, void* /*table*/) { note_use(at, sizeof(void*), HostUse::Write); }
void __tsan_atomic_thread_fence(int /*order*/) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
void __tsan_atomic_signal_fence(int /*order*/) {}
void __tsan_init() {}
}
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)

}  // namespace gridlens::capture::standin
