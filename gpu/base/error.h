// The exceptions that cross module borders. A fault in the user's kernel is never one of these: it is a result.
#pragma once

#include <exception>
#include <stdexcept>

namespace gridlens {

/// A failure whose message is for the user, and names the cause.
struct Error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Bad usage, a bad file or a compile error: exit status 2.
struct BadInput : Error {
    using Error::Error;
};

/// Valid input that Gridlens cannot handle, or that is past one of its limits: exit status 3.
struct Unsupported : Error {
    using Error::Error;
};

/// The work was stopped because nobody wants its result any more.
struct Cancelled : std::exception {};

}  // namespace gridlens
