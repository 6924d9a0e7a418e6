// The runtime call that is being served, and the earlier calls that the capture lists.
#pragma once

#include <fmt/format.h>

#include "gpu/capture/server/run.h"
#include "gpu/capture/server/source_map.h"

namespace gridlens::capture {

/// Thrown while a runtime call is served, to make that call fail.
struct CallFailed {
    CudaError code = CudaError::InvalidValue;
    std::string reason;  ///< whole sentences; empty where a finding has been made already
};

/// Makes the current call fail with cudaErrorInvalidValue, for this reason.
template <class... Parts>
[[noreturn]] void refuse_value(fmt::format_string<Parts...> reason, Parts&&... parts) {
    throw CallFailed{CudaError::InvalidValue, fmt::format(reason, std::forward<Parts>(parts)...)};
}

struct CallLog {
    const SourceMap& sources;
    Call current;
    std::vector<Call> listed;
    u64 left_out = 0;

    /// The number that the current call gets if it is listed.
    std::size_t number() const { return listed.size(); }
    /// A full list takes only launches and calls with findings.
    bool is_full() const { return listed.size() >= most_calls; }
    std::size_t list_current() {
        listed.push_back(current);
        return listed.size() - 1;
    }

    /// The function that the user's line has called, which may be a library's.
    const std::string& function() const { return current.library.empty() ? current.function : current.library; }

    /// " on line 12", "cudaMemset on line 12", and the text of that line, for the current call.
    std::string on_line() const { return sources.on_line(current.where); }
    std::string text() const { return function() + on_line(); }
    std::string source_line() const { return line_text(sources.files(), current.where); }
};

}  // namespace gridlens::capture
