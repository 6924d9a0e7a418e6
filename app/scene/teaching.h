// What makes a pin a step of a lesson. Its texts are prose, in which {...} is worked out from the run.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace gridlens::scene {

/// Names, each with the values that it may take: "1..300" or "64, 128, 256". A later one may use an earlier one.
using Varied = std::vector<std::pair<std::string, std::string>>;

/// A question is asked with fresh numbers each time, and its answer comes from running the kernel with them.
struct Question {
    std::string ask, working;
    std::string answer;  ///< an expression over the run's facts
    Varied vary;
    std::vector<std::string> block, thread;  ///< expressions for the thread to select
    std::string element;                     ///< or for the element
    bool operator==(const Question&) const = default;
};

/// The scene's code is broken. An attempt is right if, over `vary`, it has no finding and the solution's output.
struct Exercise {
    std::string ask, working;
    std::string solution;  ///< code
    Varied vary;
    bool operator==(const Exercise&) const = default;
};

struct Teaching {
    std::string text, to_try;
    std::optional<Question> question;
    std::optional<Exercise> exercise;
    bool operator==(const Teaching&) const = default;
};

}  // namespace gridlens::scene
