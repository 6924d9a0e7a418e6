// libFuzzer's way into the targets: gridlens_fuzzer --TARGET [libFuzzer's options] FOLDER|FILE...
// A folder gets the target's seeds. With no arguments, it lists the targets.
#include <cstdlib>
#include <iostream>

#include "gpu/base/error.h"
#include "gpu/platform/files.h"
#include "tests/fuzz/targets/targets.h"

namespace {

const gridlens::fuzz::Target* chosen = nullptr;

}  // namespace

extern "C" {

std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t most);

int LLVMFuzzerInitialize(const int* count, char*** arguments) {
    using namespace gridlens;
    if (*count < 3) {
        for (const fuzz::Target& target : fuzz::targets()) std::cout << target.name << '\n';
        std::exit(0);
    }
    try {
        chosen = &fuzz::target_named(std::string_view((*arguments)[1]).substr(2));
    } catch (const BadInput& error) {
        std::cerr << error.what() << '\n';
        std::exit(2);
    }
    const std::filesystem::path corpus = (*arguments)[*count - 1];
    if (!is_directory(corpus)) return 0;
    int number = 0;
    for (const std::string& seed : chosen->seeds()) write_file(corpus / ("seed-" + std::to_string(number++)), seed);
    return 0;
}

std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t most, unsigned seed) {
    if (seed % 4 == 0) return LLVMFuzzerMutate(data, size, most);
    std::mt19937 random(seed);
    return gridlens::fuzz::mutated({data, size}, random).copy(data, most);
}

int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    accepts(*chosen, {data, size});
    return 0;
}
}
