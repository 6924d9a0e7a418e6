#include "tests/instructions/answers.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <span>

#include "gpu/base/text.h"
#include "gpu/compile/compiler.h"
#include "gpu/platform/files.h"
#include "tests/support/folders.h"

namespace gridlens::test {
namespace {

constexpr u64 answers_in_full = 32;
constexpr u32 most_cases_shown = 4;

struct Stored {
    u64 digest = 0;
    Outcome outcome;
};

/// Which NaN a double holds is not defined.
u64 settled(Kind kind, u64 bits) {
    return kind == Kind::Double && bits << 1 > u64{0x7ff} << 53 ? 0x7ff8000000000000 : bits;
}

u64 digest_of(const Trial& trial, const std::vector<u64>& answers) {
    u64 digest = 0;
    for (u64 at = 0; at < answers.size(); ++at)
        digest = mix(digest ^ settled(trial.results[at % trial.results.size()], answers[at]));
    return digest;
}

void record_answers(const std::filesystem::path& file, const std::vector<Trial>& trials, bool all) {
    std::string text = fmt::format("# Recorded on an {}. See tests/instructions/answers.h.\n", gpu_description());
    for (const Trial& trial : trials) {
        try {
            const Outcome outcome = run_on_gpu(trial);
            const u64 kept = all || trial.tolerance ? outcome.answers.size() : answers_in_full;
            text += fmt::format("{}\t{:x}\t{:x}\n", trial.name, digest_of(trial, outcome.answers),
                                fmt::join(std::span(outcome.answers).first(kept), " "));
            for (const std::string& line : split(outcome.printed, '\n')) text += ">" + line + "\n";
        } catch (const std::exception& error) {
            ADD_FAILURE() << trial.name << ": " << error.what();
        }
    }
    write_file(file, text);
}

std::map<std::string, Stored> read_answers(const std::filesystem::path& file) {
    std::map<std::string, Stored> stored;
    Stored* latest = nullptr;
    for (const std::string& line : split(read_file(file), '\n')) {
        if (line.starts_with('>') && latest != nullptr) latest->outcome.printed += line.substr(1) + "\n";
        if (line.starts_with('>') || line.starts_with('#')) continue;
        const std::size_t tab = line.find('\t');
        latest = &stored[line.substr(0, tab)];
        char* next = nullptr;
        latest->digest = std::strtoull(&line.at(tab), &next, 16);
        for (const char* start = nullptr; *next != 0 && start != next;) {
            start = next;
            latest->outcome.answers.push_back(std::strtoull(start, &next, 16));
        }
    }
    return stored;
}

bool is_near(FloatFormat format, Tolerance tolerance, u64 a, u64 b) {
    const u64 size_a = a & (format.sign() - 1), size_b = b & (format.sign() - 1);
    if (std::max(size_a, size_b) > format.infinity()) return std::min(size_a, size_b) > format.infinity();
    const bool same_sign = ((a ^ b) & format.sign()) == 0;
    const u64 places = same_sign ? std::max(size_a, size_b) - std::min(size_a, size_b) : size_a + size_b;
    if (places <= tolerance.last_places) return true;
    const auto value = [&format](u64 bits) -> double {
        return format.bits() == 64 ? std::bit_cast<double>(bits) : std::bit_cast<float>(static_cast<u32>(bits));
    };
    return format.bits() >= 32 && std::fabs(value(a) - value(b)) <= tolerance.absolute;
}

bool agrees(const Trial& trial, Kind kind, u64 a, u64 b) {
    if (settled(kind, a) == settled(kind, b)) return true;
    const auto format = format_of(kind);
    if (!trial.tolerance || !format) return false;
    return is_near(*format, *trial.tolerance, a, b) &&
           (format->bits() != 16 || is_near(*format, *trial.tolerance, a >> 16, b >> 16));
}

/// Empty if there is none.
std::string difference(const Trial& trial, const Stored& gpu, const std::vector<u64>& simulated) {
    const std::vector<u64>& answers = gpu.outcome.answers;
    if (digest_of(trial, simulated) == gpu.digest) return "";
    const std::span operands = operands_for(trial.operands, trial.cases);
    std::string text;
    u32 wrong = 0;
    for (u64 at = 0; at < answers.size(); ++at) {
        const u64 number = at / trial.results.size(), result = at % trial.results.size();
        if (agrees(trial, trial.results[result], answers[at], simulated.at(at)) || ++wrong > most_cases_shown) continue;
        text += fmt::format("\n  case {}, of {:x}: result {} is {:x}, and {:x} on the GPU", number,
                            fmt::join(operands.subspan(number * words_of_operands, trial.operands.size()), " "),
                            result + 1, simulated[at], answers[at]);
    }
    if (wrong != 0) return fmt::format("{} of {} stored answers differ{}", wrong, answers.size(), text);
    if (trial.tolerance && answers.size() == simulated.size()) return "";
    return "an answer differs that is stored only in the digest. GRIDLENS_ALL_ANSWERS shows which.";
}

}  // namespace

void compare_with_gpu(const std::string& family, const std::vector<Trial>& trials, Build build) {
    if (build == Build::Wasm && !why_no_probe().empty()) GTEST_SKIP() << why_no_probe();
    const std::filesystem::path all = environment("GRIDLENS_ALL_ANSWERS");
    const auto file = (all.empty() ? source_folder() / "tests/data/gpu_answers" : all) / (family + ".txt");
    if (build == Build::Native && !environment("GRIDLENS_RECORD").empty()) record_answers(file, trials, !all.empty());
    const std::map<std::string, Stored> stored = read_answers(file);
    EXPECT_EQ(stored.size(), trials.size());
    TrialSimulator simulator(build);
    for (const Trial& trial : trials) {
        try {
            const auto gpu = stored.find(trial.name);
            const Outcome outcome = simulator.run(trial);
            if (gpu == stored.end())
                throw std::runtime_error("no GPU has answered it. Record it with GRIDLENS_RECORD.");
            const std::string found = difference(trial, gpu->second, outcome.answers);
            if (!found.empty()) ADD_FAILURE() << trial.name << ": " << found;
            EXPECT_EQ(outcome.printed, gpu->second.outcome.printed) << trial.name;
        } catch (const std::exception& error) {
            ADD_FAILURE() << trial.name << ": " << error.what();
        }
    }
}

}  // namespace gridlens::test
