#include "app/page_file/html.h"

#include <fmt/format.h>
#include <zlib.h>

#include "app/native/outputs.h"
#include "gpu/base/text.h"
#include "gpu/base/utf8.h"
#include "gpu/platform/files.h"

namespace gridlens::page_file {
namespace {

/// Nothing may be fetched. Scripts, the Worker, fonts and pictures come from the file itself, or from Blobs made of it.
constexpr std::string_view security_policy =
    "default-src 'none'; script-src 'unsafe-inline' 'wasm-unsafe-eval' blob:; worker-src blob:; "
    "style-src 'unsafe-inline'; img-src blob: data:; font-src blob: data:; base-uri 'none'; form-action 'none'";

/// A browser undoes this with DecompressionStream.
std::string gzipped(std::string_view bytes) {
    constexpr int gzip_window_bits = 15 + 16, memory_level = 9;
    z_stream stream = {};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, gzip_window_bits, memory_level, Z_DEFAULT_STRATEGY) !=
        Z_OK)
        throw std::bad_alloc();
    std::string packed(deflateBound(&stream, bytes.size()), '\0');
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
    stream.avail_in = static_cast<uInt>(bytes.size());
    stream.next_out = reinterpret_cast<Bytef*>(packed.data());
    stream.avail_out = static_cast<uInt>(packed.size());
    deflate(&stream, Z_FINISH);  // which cannot fail with that much room
    packed.resize(stream.total_out);
    deflateEnd(&stream);
    return packed;
}

std::string base64(std::string_view bytes) {
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string text;
    for (; !bytes.empty(); bytes.remove_prefix(std::min<std::size_t>(bytes.size(), 3))) {
        u32 group = 0;
        for (std::size_t at = 0; at < 3; ++at)
            group = group << 8 | (at < bytes.size() ? static_cast<u8>(bytes[at]) : 0U);
        for (std::size_t at = 0; at < 4; ++at) text += at <= bytes.size() ? digits[group >> (18 - 6 * at) & 63] : '=';
    }
    return text;
}

std::string html_text(std::string_view text) {
    std::string escaped;
    for (const char c : normalized_text(text))
        escaped += c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '&' ? "&amp;" : std::string(1, c);
    return escaped;
}

std::string part_element(std::string_view name, std::string_view bytes) {
    return fmt::format("<script type=\"application/gzip\" id=\"{}\">{}</script>\n", name, base64(gzipped(bytes)));
}

}  // namespace

Viewer read_viewer(const std::filesystem::path& folder) {
    const auto read = [&folder](const char* name, std::initializer_list<std::string_view> forbidden) {
        std::optional<std::string> bytes = read_if_regular(folder / name);
        if (!bytes || bytes->empty()) {
            throw Unsupported(fmt::format("The viewer for pages is not whole: {} is missing. `./run viewer` builds it.",
                                          (folder / name).string()));
        }
        for (const std::string_view text : forbidden) {
            if (lowered(*bytes).find(text) == std::string::npos) continue;
            throw Unsupported(
                fmt::format("{} cannot go into a page, because it has {}", (folder / name).string(), text));
        }
        return std::move(*bytes);
    };
    Viewer viewer = {read("viewer.js", {"</script", "<!--"}), read("viewer.css", {"</style"})};
    for (const char* name : {"viewer.wasm", "worker.js", "licences.txt"}) viewer.parts[name] = read(name, {});
    return viewer;
}

std::string html_of(const page::Bundle& bundle, const Viewer& viewer) {
    // A browser holds the text, the bytes and the scenes made from them at once, in a Worker of 2 GiB.
    constexpr u64 most_bundle_bytes = u64{256} << 20;
    const std::string bytes = page::bundle_bytes(bundle);
    if (bytes.size() > most_bundle_bytes) {
        throw Unsupported(fmt::format("The scenes and their data take {}, and a page holds at most {}.",
                                      byte_size(bytes.size()), byte_size(most_bundle_bytes)));
    }
    std::string html = fmt::format(R"({}<meta http-equiv="Content-Security-Policy" content="{}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">
<title>{}</title>
<style>{}</style>
</head>
<body>
<noscript>This page runs CUDA kernels in the browser, and needs JavaScript for that.</noscript>
)",
                                   native::page_start, security_policy, html_text(bundle.title), viewer.style);
    for (const auto& [name, part] : viewer.parts) html += part_element(name, part);
    return html + part_element("bundle", bytes) + "<script>" + viewer.script + "</script>\n</body>\n</html>\n";
}

}  // namespace gridlens::page_file
