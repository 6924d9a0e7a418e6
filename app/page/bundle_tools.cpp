#include "app/page/bundle_tools.h"

namespace gridlens::page {
namespace {

class BundleCompiler final : public run::Compiler {
public:
    explicit BundleCompiler(const Bundle& bundle) : bundle_(bundle) {}

private:
    bool is_installed() const override { return false; }
    scene::Headers local_headers(const scene::Scene& scene) const override { return scene.headers; }
    std::optional<std::string> precompiled(std::string_view /*key*/) const override { return std::nullopt; }

    std::string compile(const source::CompileInput& input, Build build, Control& /*control*/) const override {
        return result(ptx_key(input, build == Build::Optimised),
                      "This page was made without the compiled code for these settings. Only the Gridlens desktop app "
                      "can compile it.");
    }

    std::string usage_report(std::string_view ptx, int capability, Control& /*control*/) const override {
        return result(source::usage_key(ptx, capability), "This page was made without the registers for this GPU.");
    }

    std::string result(const std::string& key, const char* if_missing) const {
        const auto found = bundle_.compiled.find(key);
        if (found == bundle_.compiled.end()) throw Unsupported(if_missing);
        const auto& [kind, text] = found->second;
        if (kind == Compiled::Kind::CompileError) throw source::CompileError(text);
        if (kind != Compiled::Kind::Output) throw Unsupported(text);
        return text;
    }

    const Bundle& bundle_;
};

}  // namespace

BundleTools::BundleTools(const Bundle& bundle)
    : compiler_(std::make_unique<BundleCompiler>(bundle)),
      tools_{*compiler_, run::core_tools().stopwatch, run::core_tools().attached_gpu} {}

}  // namespace gridlens::page
