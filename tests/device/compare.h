// Compares a GPU engine's record with the simulator's.
#pragma once

#include <string>

#include "gpu/record/record.h"

namespace gridlens::test {

enum class Values : u8 {
    Exact,  ///< bit for bit, but for elements in a race
    Close,  ///< floats, after a GPU's approximate instructions
    Any,
};

/// The first difference, or nothing. SM ids need only be those of each element's owner.
std::string difference(const Job& job, const Record& record, const Record& expected, Values values = Values::Exact);

/// The same, against a fresh run of the simulator.
std::string difference_from_simulator(const Job& job, const Record& record, Values values = Values::Exact);

}  // namespace gridlens::test
