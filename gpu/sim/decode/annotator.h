// Adds what a Debugger needs to a user's function while it is decoded: StopPoints, and copies of the source variables.
//
// DWARF says which register holds a variable over which range of code, but nvcc's ranges follow the text and not the
// control flow, so looking a variable up by address can give another path's value. The start of a range is reliable:
// it comes right after an assignment. Each lane therefore keeps a copy, which is assigned there.
#pragma once

#include "gpu/sim/decode/decoder.h"

namespace gridlens::sim {

/// Gives a variable's copy its new value. With no source, the variable becomes unknown.
void run_assignment(const Op& op, OpContext& context);

class Annotator {
public:
    explicit Annotator(Decoder& decoder);

    /// Called around each statement of the body, in order.
    void before(std::size_t at);
    void after(std::size_t at);

private:
    struct Assignment {
        std::size_t local = 0;
        const ptx::Home* home = nullptr;
    };

    void add_local(const ptx::SourceVariable& variable);
    void assign(const Assignment& assignment);
    void add_stop_point(StopPoint point);

    Decoder& decoder_;
    std::map<std::string, u32> places_;                  ///< of each label, and of the first write to each register
    std::multimap<std::size_t, StopPoint> stop_points_;  ///< by the statement that they come before
    /// By the label that starts the range; or by the register or the stack variable, for a home that has no range.
    std::multimap<std::string, Assignment> assignments_;
    std::vector<Assignment> at_entry_;
    bool reachable_ = true;
    // Within the current basic block: where each register was written, and where each Local's latest value was.
    std::map<std::string, std::size_t> written_at_;
    std::map<std::size_t, std::size_t> newest_;
};

}  // namespace gridlens::sim
