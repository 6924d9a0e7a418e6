// Builds the body of an instrumented function, a statement at a time.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gpu/ptx/module.h"

namespace gridlens::device {

inline ptx::Operand named(std::string name) { return {ptx::Operand::Kind::Name, std::move(name)}; }
inline ptx::Operand number(u64 value) { return {ptx::Operand::Kind::Integer, {}, static_cast<i64>(value)}; }
inline ptx::Operand at(const ptx::Operand& base, u64 offset = 0) {
    return {ptx::Operand::Kind::Address, base.name, static_cast<i64>(offset)};
}
inline ptx::Operand negated(ptx::Operand predicate) {
    predicate.negated = !predicate.negated;
    return predicate;
}

/// The instrumenter's own registers, which every instrumented function declares.
namespace own {
inline const ptx::Operand thread = named("%gridlens_thread");  ///< the generic address of the thread's state
inline const ptx::Operand marks = named("%gridlens_marks");    ///< the thread's Marks
inline const ptx::Operand lines = named("%gridlens_lines");    ///< its first word of line bits
inline const ptx::Operand wide = named("%gridlens_wide");      ///< 64 bits; a hook's result arrives here
inline const ptx::Operand spare = named("%gridlens_spare");    ///< 64 bits
inline const ptx::Operand word = named("%gridlens_word");      ///< 32 bits
inline const ptx::Operand test = named("%gridlens_test");      ///< a predicate
}  // namespace own

/// The functions of kernels/hooks.cu, compiled when Gridlens is built.
const ptx::Module& hooks_module();

class Emitter {
public:
    /// Declares the registers above.
    Emitter();

    void add(ptx::Statement statement) { body_.push_back(std::move(statement)); }
    /// `spelling` is like "ld.param.u64".
    void add(std::string_view spelling, std::vector<ptx::Operand> operands, std::optional<ptx::Operand> guard = {});
    void declare(ptx::Space space, std::string type, std::string name);

    /// Calls "gridlens_" + `hook` with the thread's state and then `arguments`.
    void call_hook(std::string_view hook, std::vector<ptx::Operand> arguments = {});
    /// For a hook that may end the thread, and so takes own::marks and own::lines first.
    void call_ending_hook(std::string_view hook, std::vector<ptx::Operand> arguments = {});

    /// Carry own::marks and own::lines into a function and out of it, through the thread's state.
    void save_marks();
    void load_marks();

    /// What is added between begin_if() and end_if() runs only where `guard`, if there is one, holds.
    std::string begin_if(const std::optional<ptx::Operand>& guard);
    void end_if(const std::string& label);

    std::vector<ptx::Statement> take() { return std::move(body_); }

private:
    std::vector<ptx::Statement> body_;
    u32 labels_ = 0;
};

}  // namespace gridlens::device
