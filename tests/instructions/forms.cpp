#include "tests/instructions/forms.h"

#include <fmt/format.h>

#include "gpu/base/text.h"

namespace gridlens::test {
namespace {

constexpr u32 exact_cases = 1536, approximate_cases = 384;
constexpr std::string_view result_names = "de", operand_names = "abcf";

constexpr std::string_view module_start = R"(.version 8.0
.target sm_90
.address_size 64
.const .align 16 .u64 table[4] = {0x8091a2b3c4d5e6f7, 0x0f1e2d3c4b5a6978, 0xfedcba9876543210, 0x7f80ff0001817e55};
.func (.param .align 16 .b8 result[16]) swap(.param .align 16 .b8 pair[16]) {
.reg .b64 low, high;
ld.param.v2.b64 {low, high}, [pair]; st.param.v2.b64 [result], {high, low}; ret;
}
.visible .entry k(.param .u64 in, .param .u64 out) {
.reg .b64 in_global, in_const, answers, word, other, y; .reg .b32 rank, number, group, x;
mov.u32 rank, %tid.x; mov.u32 number, %ctaid.x; mad.lo.u32 number, number, 128, rank;
ld.param.u64 in_global, [in]; mad.wide.u32 in_global, number, 32, in_global;
ld.param.u64 answers, [out]; mad.wide.u32 answers, number, 16, answers;
)";

constexpr std::string_view memory_cells = R"(.shared .align 16 .b8 tile[2048]; .local .align 16 .b8 depot[16];
.reg .b64 in_shared, in_local, to_global, to_shared, to_local, to_const;
mov.u64 in_shared, tile; mad.wide.u32 in_shared, rank, 16, in_shared; mov.u64 in_local, depot;
mov.u64 in_const, table; and.b32 x, rank, 1; mad.wide.u32 in_const, x, 16, in_const;
cvta.global.u64 to_global, in_global; cvta.shared.u64 to_shared, in_shared; cvta.local.u64 to_local, in_local;
cvta.const.u64 to_const, in_const;
ld.global.v2.b64 {word, other}, [in_global];
st.shared.v2.b64 [in_shared], {word, other}; st.local.v2.b64 [in_local], {word, other};
)";

constexpr std::string_view lane_group = "mov.u32 x, %laneid; rem.u32 x, x, 3; shl.b32 group, 0x49249249, x;\n";

std::vector<std::string> expanded(const std::string& pattern) {
    const std::size_t open = pattern.find('<'), close = pattern.find('>');
    if (open == std::string::npos) return {pattern};
    std::vector<std::string> all;
    const std::vector<std::string> rests = expanded(pattern.substr(close + 1));
    for (const std::string& choice : split(pattern.substr(open + 1, close - open - 1) + "|", '|')) {
        for (const std::string& rest : rests) all.push_back(pattern.substr(0, open).append(choice).append(rest));
    }
    return all;
}

Kind kind_of_type(const std::string& type) {
    static const std::map<std::string, Kind> named = {
        {"pred", Kind::Flag},     {"f16", Kind::Half},  {"f16x2", Kind::Half2}, {"bf16", Kind::Brain},
        {"bf16x2", Kind::Brain2}, {"f32", Kind::Float}, {"f64", Kind::Double}};
    if (named.contains(type)) return named.at(type);
    return ptx::type_bytes(type) == 8 ? Kind::Int64 : ptx::type_bytes(type) == 2 ? Kind::Int16 : Kind::Int32;
}

Kind kind_of_letter(char letter, const std::vector<std::string>& types) {
    static const std::map<char, Kind> fixed = {{'h', Kind::Int16}, {'u', Kind::Int32}, {'l', Kind::Int64},
                                               {'n', Kind::Count}, {'r', Kind::Angle}, {'p', Kind::Flag}};
    if (fixed.contains(letter)) return fixed.at(letter);
    const Kind kind = kind_of_type(types.at(letter == 's' ? 1 : 0));
    return letter != 'w' ? kind : kind == Kind::Int16 ? Kind::Int32 : Kind::Int64;
}

int register_bits(Kind kind) {
    if (kind == Kind::Int64 || kind == Kind::Double) return 64;
    return kind == Kind::Int16 || kind == Kind::Half || kind == Kind::Brain ? 16 : 32;
}

std::string declaration(char name, Kind kind) {
    return kind == Kind::Flag ? fmt::format(".reg .pred {};\n", name)
                              : fmt::format(".reg .b{} {};\n", register_bits(kind), name);
}

std::string kernel_text(const Trial& trial, const std::string& body) {
    std::string text(module_start), end;
    if (body.find("in_") != std::string::npos || body.find("to_") != std::string::npos) text += memory_cells;
    if (body.find("group") != std::string::npos) text += lane_group;
    for (std::size_t at = 0; at < trial.operands.size(); ++at) {
        const Kind kind = trial.operands[at];
        const char name = operand_names[at];
        text += declaration(name, kind);
        text += kind == Kind::Flag
                    ? fmt::format("ld.global.b32 x, [in_global+{}]; setp.ne.b32 {}, x, 0;\n", 8 * at, name)
                    : fmt::format("ld.global.b{} {}, [in_global+{}];\n", register_bits(kind), name, 8 * at);
    }
    for (std::size_t at = 0; at < trial.results.size(); ++at) {
        const Kind kind = trial.results[at];
        const char name = result_names[at];
        text += declaration(name, kind);
        end += kind == Kind::Flag ? fmt::format("selp.b32 x, 1, 0, {}; st.global.b32 [answers+{}], x;\n", name, 8 * at)
                                  : fmt::format("st.global.b{} [answers+{}], {};\n", register_bits(kind), 8 * at, name);
    }
    return text + body + ";\n" + end + "ret;\n}\n";
}

Trial trial_of(const Forms& forms, const std::string& form) {
    std::vector<std::string> types = split(form.substr(0, form.find(' ')), '.');
    std::erase_if(types, [](const std::string& word) { return ptx::type_bytes(word) == 0; });
    Trial trial = {.name = form,
                   .entry = "k",
                   .cases = forms.tolerance ? approximate_cases : exact_cases,
                   .tolerance = forms.tolerance};
    const std::size_t equals = forms.registers.find('=');
    for (const char letter : forms.registers.substr(0, equals)) trial.results.push_back(kind_of_letter(letter, types));
    for (const char letter : forms.registers.substr(equals + 1))
        trial.operands.push_back(kind_of_letter(letter, types));

    std::string instruction = form, body;
    if (form.find(' ') == std::string::npos)
        instruction += std::string(" d,a,b,c,f").substr(0, 2 + 2 * trial.operands.size());
    const auto cell = [&form] {
        const std::size_t start = form.find('_', form.find('['));
        return "to" + form.substr(start, form.find_first_of("+]", start) - start);
    };
    for (const char letter : forms.context) {
        switch (letter) {
            case '$': body += instruction; break;
            case '#': body += types.at(0); break;
            case '~': body += std::to_string(8 * ptx::type_bytes(types.at(0))); break;
            case '@': body += cell(); break;
            default: body += letter;
        }
    }
    trial.ptx = std::make_shared<std::string>(kernel_text(trial, body));
    return trial;
}

}  // namespace

std::vector<Trial> trials_of(const std::vector<Forms>& table) {
    std::vector<Trial> trials;
    for (const Forms& forms : table) {
        for (const std::string& form : expanded(forms.pattern)) trials.push_back(trial_of(forms, form));
    }
    return trials;
}

}  // namespace gridlens::test
