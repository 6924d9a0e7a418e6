#include "gpu/platform/interrupt.h"

namespace gridlens {
namespace {

constexpr std::array interrupting_signals = {SIGINT, SIGTERM};
std::atomic<Control*> interrupted_work = nullptr;

}  // namespace

Interrupt::Interrupt(Control& control) {
    interrupted_work = &control;
    struct sigaction action = {};
    action.sa_handler = [](int /*signal*/) { interrupted_work.load()->cancel(); };
    action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
    for (std::size_t at = 0; at < before_.size(); ++at) ::sigaction(interrupting_signals[at], &action, &before_[at]);
}

Interrupt::~Interrupt() {
    for (std::size_t at = 0; at < before_.size(); ++at) ::sigaction(interrupting_signals[at], &before_[at], nullptr);
}

}  // namespace gridlens
