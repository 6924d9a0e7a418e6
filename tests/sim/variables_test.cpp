// Random kernels whose variables' true values are known. A value that a trace gives must be the true one.
#include <fmt/format.h>

#include <random>

#include "gpu/sim/replay/replay.h"
#include "tests/sim/jobs.h"

namespace gridlens::test {
namespace {

constexpr u32 variable_count = 5, threads = 12;

/// a, or a + b, or the larger of them, where each is a variable or a number.
struct Expression {
    enum class Kind : u8 { Copy, Number, Sum, Larger };
    Kind kind = Kind::Copy;
    u32 a = 0, b = 0;
};

struct Statement {
    enum class Kind : u8 { Assign, If, For, DoWhile, Break, Continue, Return };
    Kind kind = Kind::Assign;
    u32 line = 0;
    u32 target = 0;  ///< the variable that is assigned or tested
    Expression value;
    std::vector<Statement> body, otherwise;
};

class Writer {
public:
    std::string text;

    /// nvcc drops an assignment that nothing reads, so in every other kernel each is read.
    std::vector<Statement> kernel(u32 number) {
        reads_all_ = number % 2 == 0;
        put(fmt::format("__global__ void random{}(unsigned* out, unsigned v0) {{", number));
        put("unsigned v1 = threadIdx.x, v2 = 7, v3 = v1;");
        put("unsigned v4;");
        std::vector<Statement> body = block(0, false);
        put("out[threadIdx.x] = v0 + v1 + v2 + v3;");
        put("}");
        return body;
    }

private:
    u32 below(u32 bound) { return static_cast<u32>(random_() % bound); }

    u32 put(const std::string& line) {
        text += line + "\n";
        return ++lines_;
    }

    std::vector<Statement> block(u32 depth, bool in_loop) {
        std::vector<Statement> statements(depth == 0 ? 7 : 1 + below(3));
        for (Statement& next : statements) next = statement(depth, in_loop);
        return statements;
    }

    Statement statement(u32 depth, bool in_loop) {
        using enum Statement::Kind;
        // v4 may be unset, so it is assigned but never read.
        Statement made = {.target = below(4), .value = {static_cast<Expression::Kind>(below(4)), below(4), below(4)}};
        const u32 choice = depth < 3 ? below(12) : 11;
        const std::string test = fmt::format("if (v{} % 3 == 1)", made.target);
        if (choice < 3) {
            made.kind = If;
            put(test + " {");
            made.body = block(depth + 1, in_loop);
            if (choice != 0) put("} else {");
            if (choice != 0) made.otherwise = block(depth + 1, in_loop);
            put("}");
        } else if (choice < 5) {
            made.kind = choice == 3 ? For : DoWhile;
            put(fmt::format(fmt::runtime(choice == 3 ? "for (unsigned j{0} = 0; j{0} < threadIdx.x % 3; ++j{0}) {{"
                                                     : "{{ unsigned j{0} = 0; do {{"),
                            depth));
            made.body = block(depth + 1, true);
            put(choice == 3 ? "}" : fmt::format("}} while (++j{} < threadIdx.x % 3); }}", depth));
        } else if (choice == 5 && depth > 0) {
            made.kind = !in_loop ? Return : below(2) == 0 ? Break : Continue;
            put(test + (made.kind == Return ? " return;" : made.kind == Break ? " break;" : " continue;"));
        } else {
            constexpr std::array forms = {"v{0} = v{1};", "v{0} = {1};", "v{0} = v{1} + v{2} + 1;",
                                          "v{0} = v{1} > v{2} ? v{1} : v{2};"};
            made.target = below(variable_count);
            if (made.value.kind == Expression::Kind::Copy && made.target == made.value.a) made.target = 4;
            made.line = put(fmt::format(fmt::runtime(forms[static_cast<u8>(made.value.kind)]), made.target,
                                        made.value.a, made.value.b));
            if (reads_all_) put(fmt::format("out[threadIdx.x] = v{};", made.target));
        }
        return made;
    }

    std::mt19937 random_{2024};
    u32 lines_ = 0;
    bool reads_all_ = false;
};

using Values = std::array<std::optional<u32>, variable_count>;

/// Runs the statements as C++ defines them, and notes the variables around each assignment.
struct Truth {
    struct Seen {
        u32 line;
        Values before, after;
    };
    u32 thread;
    Values values;
    std::vector<Seen> seen;

    /// Gives the kind of the jump that ended the block, or Assign.
    Statement::Kind run(const std::vector<Statement>& block) {
        using enum Statement::Kind;
        for (const Statement& next : block) {
            const bool holds = values[next.target].value_or(0) % 3 == 1;
            Statement::Kind jump = Assign;
            if (next.kind == Assign) {
                const Values before = values;
                const u32 a = *values[next.value.a], b = *values[next.value.b];
                values[next.target] =
                    std::array{a, next.value.a, a + b + 1, std::max(a, b)}[static_cast<u8>(next.value.kind)];
                seen.push_back({next.line, before, values});
            } else if (next.kind == If) {
                jump = run(holds ? next.body : next.otherwise);
            } else if (next.kind == For || next.kind == DoWhile) {
                const u32 passes = std::max(thread % 3, next.kind == DoWhile ? 1U : 0U);
                for (u32 pass = 0; pass < passes && jump != Break && jump != Return; ++pass) jump = run(next.body);
                if (jump != Return) jump = Assign;
            } else if (holds) {
                jump = next.kind;
            }
            if (jump != Assign) return jump;
        }
        return Assign;
    }
};

struct Tally {
    u64 known = 0, unknown = 0;

    void compare(const std::vector<VariableValue>& shown, const Values& truth) {
        for (const VariableValue& variable : shown) {
            if (variable.name[0] != 'v') continue;
            const std::optional<u32> value = truth[variable.name[1] - '0'];
            if (variable.text) {
                EXPECT_EQ(*variable.text, value ? std::to_string(*value) : "unset") << variable.name;
            }
            if (value) ++(variable.text ? known : unknown);
        }
    }
};

TEST(Variables, AreRightOrUnavailableInRandomKernels) {
    Writer writer;
    std::vector<std::vector<Statement>> kernels(100);
    for (u32 number = 0; number < kernels.size(); ++number) kernels[number] = writer.kernel(number);
    Tally all_read, some_dropped;
    Control control;
    for (u32 number = 0; number < kernels.size(); ++number) {
        const Job job =
            job_of(writer.text, fmt::format("random{}", number), {{1}, {threads}}, {ints("out", {threads})}, {4});
        sim::Replay replay(job, {});
        Tally& tally = number % 2 == 0 ? all_read : some_dropped;
        for (u32 thread = 0; thread < threads; ++thread) {
            Truth truth = {thread, {4, thread, 7, thread}};
            truth.run(kernels[number]);
            const ThreadTrace trace = replay.trace(thread, control);
            auto step = trace.steps.begin();
            for (const Truth::Seen& seen : truth.seen) {
                SCOPED_TRACE(fmt::format("kernel {}, thread {}, line {}", number, thread, seen.line));
                if (std::ranges::count(trace.steps, seen.line, &TraceStep::line) == 0) continue;
                step = std::ranges::find(step, trace.steps.end(), seen.line, &TraceStep::line);
                ASSERT_NE(step, trace.steps.end());
                tally.compare(step->before, seen.before);
                tally.compare(step->after, seen.after);
                ++step;
            }
            tally.compare(trace.variables, truth.values);
            ASSERT_FALSE(HasFailure()) << "kernel " << number;
        }
    }
    EXPECT_GT(all_read.known, 20000);
    EXPECT_LT(all_read.unknown, all_read.known / 10);
    EXPECT_GT(some_dropped.known, 5000);
}

}  // namespace
}  // namespace gridlens::test
