// What a load, a store or an atomic is for. Two accesses that race look the same in a run whether the race is a slip or
// an idiom; what the kernel does with the value that it reads, and where the value that it stores comes from, differ.
#pragma once

#include "gpu/ptx/value_flow.h"

namespace gridlens::ptx {

enum class ReadUse : u8 {
    Data,
    FirstOfSwap,    ///< the value that a compare-and-swap loop expects at its first try
    Wait,           ///< a volatile or atomic read that a loop repeats until it changes
    Peek,           ///< the read only decides whether an atomic on the same array is needed
    TestBeforeSet,  ///< the read only decides whether the same flag still needs to be set
    OtherLevel,     ///< the value is only compared with a level of a search that the kernel leaves as it is
    Test,           ///< any other volatile or atomic read that only decides branches
};

/// Which threads are sure to store the same value to the same address. Each includes those before it.
enum class Agreement : u8 { None, Block, Launch };

/// How a store's address differs between threads.
enum class Spread : u8 {
    Fixed,
    ByArgument,  ///< one element, whose index the launch is given
    ByBlock,
    Sweep,  ///< every thread goes through the same addresses in a loop
    ByThread,
    WhereFound,  ///< by thread, and only where a test of the data asks for the store
    Scattered,   ///< see Trait::Scattered
};

/// The default is the role of an access about which nothing is known.
struct AccessRole {
    bool acts = true;  ///< the value read decides a branch or an address
    ReadUse use = ReadUse::Data;

    Agreement agreement = Agreement::None;
    Spread spread = Spread::ByThread;
    bool constant = false;   ///< the stored value follows from the launch's arguments alone
    bool keeps_old = false;  ///< the stored value is a choice between the element's old value and others
    bool signals = false;    ///< a volatile store to an array on which threads wait

    bool operator==(const AccessRole&) const = default;
};

AccessRole role_of(const ValueFlow& flow, u32 access);

}  // namespace gridlens::ptx
