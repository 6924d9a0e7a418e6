// What the file's own host code says about a kernel's launch. The host code is read, and never run.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "app/scene/expression.h"
#include "gpu/launch/launch.h"
#include "gpu/source/tokens.h"

namespace gridlens::guess {

/// A size for each axis, as an expression over the kernel's integers. It is empty where the text does not tell.
using SizeTexts = std::array<std::string, 3>;

/// None unless every axis is a number that a dim3 can hold.
std::optional<Dim3> constant_size(const SizeTexts& size);

struct HostLaunch {
    u32 line = 0;           ///< 0 if the file does not launch the kernel
    bool complete = false;  ///< the line has an argument for each parameter, so it is more than a sketch
    SizeTexts grid, block;
    std::string shared;
    /// By axis, whether the grid is a tensor's side that the kernel is not told, such as a batch size.
    std::array<bool, 3> grid_is_apart{};

    std::map<std::string, std::string> derived;  ///< integers that the host works out from the others, or fixes
    scene::Values values;                        ///< integers that the host sets to a constant
    scene::Values multiples;                     ///< integers that the host checks to be a multiple of something
};

/// The first launch of `instance`, such as "scale<float, 4>". For each of the kernel's parameters, `integers` has the
/// name of its slider, or else an empty text.
HostLaunch host_launch_of(std::string_view instance, std::span<const std::string> integers, std::string_view code);

/// The arguments with which the code first launches or instantiates a template. Constants are given as numbers.
std::vector<std::string> host_template_arguments(std::string_view kernel, std::string_view code);

}  // namespace gridlens::guess
