// The functions that app/web/worker.ts calls. Each gives its results through the functions of the module's `listener`.
#include <emscripten.h>

#include "app/page/bundle_tools.h"
#include "app/viewer/viewer.h"
#include "app/viewer/wire.h"

// clang-format off
EM_JS(void, give_font, (const char* bytes, size_t size), { Module["listener"].font(bytes, size); });
EM_JS(void, give_catalogue, (const char* json, size_t size), { Module["listener"].catalogue(json, size); });
EM_JS(void, give_progress, (float done), { Module["listener"].progress(done); });
EM_JS(void, give_reply, (const char* json, size_t size, const void* marks, size_t bytes), { Module["listener"].reply(json, size, marks, bytes); });
EM_JS(void, give_failure, (const char* text, size_t size), { Module["listener"].failure(text, size); });
// clang-format on

namespace {

using namespace gridlens;

std::unique_ptr<viewer::Viewer> the_viewer;

void attempt(const std::function<void()>& work) {
    try {
        work();
    } catch (const std::exception& error) {
        give_failure(error.what(), std::string_view(error.what()).size());
    }
}

}  // namespace

/// A Worker calls this once.
extern "C" EMSCRIPTEN_KEEPALIVE void open_bundle(const char* bytes, std::size_t size) {
    attempt([&] {
        for (int font = 0; font < resources::font_count; ++font) {
            const std::string_view file = resources::font_bytes(static_cast<resources::Font>(font));
            give_font(file.data(), file.size());
        }
        static const page::Bundle bundle = page::read_bundle({bytes, size});
        static const page::BundleTools tools(bundle);
        the_viewer = std::make_unique<viewer::Viewer>(bundle, tools.tools(), give_progress);
        const std::string json = viewer::catalogue_json(bundle);
        give_catalogue(json.data(), json.size());
    });
}

extern "C" EMSCRIPTEN_KEEPALIVE void answer_request(const char* json, std::size_t size) {
    if (!the_viewer) return;
    attempt([&] {
        const viewer::Request request = viewer::parse_request({json, size});
        const viewer::EncodedReply reply = viewer::encode_reply(the_viewer->answer(request), request.screen);
        give_reply(reply.json.data(), reply.json.size(), reply.marks.data(), reply.marks.size() * sizeof(u32));
    });
}
