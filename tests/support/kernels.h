// The parts of a job, for tests that run kernels of their own.
#pragma once

#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/record/job.h"

namespace gridlens::test {

/// With -G. The result is cached in the build folder.
std::string ptx_of(std::string_view source);

/// Compiled once: the PTX is cached in the build folder, and the program for the life of the process.
std::shared_ptr<const ptx::Program> program(std::string_view source);

/// The PTX name of the kernel that the source calls "add", "math::scale" or "scale<float, 4>". Throws if there is none.
std::string entry(const ptx::Program& program, std::string_view source_name);

template <class T>
Argument scalar(T value) {
    Argument argument{std::nullopt, std::vector<std::byte>(sizeof(T))};
    std::memcpy(argument.bytes.data(), &value, sizeof(T));
    return argument;
}

Argument pointer(std::size_t buffer);

Buffer floats(std::string name, std::vector<u64> shape, Fill fill = Fill::Unset);
Buffer ints(std::string name, std::vector<u64> shape, Fill fill = Fill::Unset);

}  // namespace gridlens::test
