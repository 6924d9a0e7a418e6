// Editing a scene's setup by hand: where a draft is wrong, and the changes that touch several of its parts.
#pragma once

#include "app/scene/draft.h"
#include "gpu/ptx/program.h"

namespace gridlens::guess {

struct SetupProblem {
    enum class Part : u8 { Slider, Buffer, Launch };
    Part part = Part::Launch;
    std::size_t row = 0;
    std::string text;  ///< without a file and line, since the draft is in no file
};

/// The draft's first problem. Launches are held against the kernels only if there is a `program`.
std::optional<SetupProblem> problem_in(const scene::Draft& draft, const scene::Scene& scene,
                                       const std::shared_ptr<const ptx::Program>& program);

/// Makes every expression and pin that uses `from` use `to`.
void follow_rename(scene::Draft& draft, const std::string& from, const std::string& to);

/// `stem`, or that with a number, whichever names no slider, switch or buffer yet.
std::string unused_name(const scene::Draft& draft, const scene::Scene& scene, const std::string& stem);

}  // namespace gridlens::guess
