#include "app/ui/widgets/notices.h"

#include <fmt/format.h>
#include <imgui_internal.h>

#include <system_error>

#include "gpu/base/error.h"

namespace gridlens::ui {

void Notices::tell(std::string text) { latest_ = {std::move(text), false, ImGui::GetTime() + 5}; }

void Notices::warn(std::string text) { latest_ = {std::move(text), true, ImGui::GetTime() + 12}; }

std::string Notices::failure_of(const Action& work) {
    const bool in_frame = GImGui->WithinFrameScope;
    ImGuiErrorRecoveryState stacks;
    if (in_frame) ImGui::ErrorRecoveryStoreState(&stacks);
    std::string failure;
    try {
        work();
        return {};
    } catch (const Error& error) {
        failure = error.what();
    } catch (const std::system_error& error) {
        failure = error.what();
    } catch (const std::bad_alloc&) {
        failure = "This computer ran out of memory.";
    } catch (const std::exception& error) {
        defect = error.what();
        failure = fmt::format("A fault in Gridlens itself ({}). Your work is still here, and Ctrl+S saves it.", defect);
    }
    if (in_frame) ImGui::ErrorRecoveryTryToRecoverState(&stacks);
    return failure;
}

void Notices::attempt(const Action& work) {
    if (std::string failure = failure_of(work); !failure.empty()) warn(std::move(failure));
}

}  // namespace gridlens::ui
