# The core for WebAssembly, which `./run viewer` builds with Emscripten.
set(GRIDLENS_LIBRARY_PREFIX "" CACHE PATH "The native environment, whose header-only libraries serve for any target")
set(GRIDLENS_CORE_ONLY ON)

# A page carries the PTX of its own scenes.
set(GRIDLENS_LESSON_PACK ${PROJECT_BINARY_DIR}/no-lessons.ptx)
file(CONFIGURE OUTPUT ${GRIDLENS_LESSON_PACK} CONTENT "")

# The environment's headers come last, so that they hide none of Emscripten's.
add_compile_options(-fwasm-exceptions -msimd128 -Wno-version-check "SHELL:-idirafter '${GRIDLENS_LIBRARY_PREFIX}/include'")
# Emscripten's own optimiser is too old for its compiler, so it is given a newer one. The stack is as large as a native
# thread's, and comes first, so that overflowing it stops the module. Addresses below 2 GiB are positive in JavaScript.
add_link_options(-fwasm-exceptions -msimd128 -Wno-version-check -sSTACK_SIZE=8MB -Wl,--stack-first
                 -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=2GB -sDYNAMIC_EXECUTION=0 -sAUTO_NATIVE_LIBRARIES=0)

# Sizes and indices have 64 bits, and std::size_t has 32 here. Nothing is lost where one indexes an array in memory, and
# a job with a larger array is refused before it starts: see spare_memory() in gpu/portable.
add_compile_options(-Wno-shorten-64-to-32)

# The package has fmt's headers, which hold all of its code. The part that is no template is compiled once.
file(CONFIGURE OUTPUT fmt.cpp CONTENT [[
#include <fmt/format-inl.h>
template char fmt::detail::decimal_point_impl(fmt::locale_ref);
template auto fmt::detail::thousands_sep_impl(fmt::locale_ref) -> fmt::detail::thousands_sep_result<char>;
template auto fmt::detail::dragonbox::to_decimal(float) noexcept -> fmt::detail::dragonbox::decimal_fp<float>;
template auto fmt::detail::dragonbox::to_decimal(double) noexcept -> fmt::detail::dragonbox::decimal_fp<double>;
]])
add_library(fmt STATIC ${PROJECT_BINARY_DIR}/fmt.cpp)
target_compile_definitions(fmt PUBLIC FMT_USE_LOCALE=0)
add_library(fmt::fmt ALIAS fmt)
add_library(tomlplusplus::tomlplusplus INTERFACE IMPORTED)
add_library(nlohmann_json::nlohmann_json INTERFACE IMPORTED)
# That package's own CMake file would put the environment's headers first, so find_package() is given an empty one.
file(CONFIGURE OUTPUT ${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/nlohmann_json-config.cmake CONTENT "")
