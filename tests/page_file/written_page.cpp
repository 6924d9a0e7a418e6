#include "tests/page_file/written_page.h"

#include <zlib.h>

#include <charconv>
#include <cstring>

#include "app/views/diagram.h"
#include "gpu/capture/format/file.h"
#include "gpu/capture/format/packing.h"

namespace gridlens::test {
namespace {

std::string from_base64(std::string_view text) {
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    EXPECT_EQ(text.size() % 4, 0);
    std::string bytes;
    u32 bits = 0, count = 0;
    for (const char digit : text.substr(0, text.find('='))) {
        bits = bits << 6 | static_cast<u32>(digits.find(digit));
        count += 6;
        if (count >= 8) bytes += static_cast<char>(bits >> (count -= 8));
    }
    return bytes;
}

std::string gunzipped(std::string packed) {
    u32 size = 0;  // a gzip file ends with it
    std::memcpy(&size, &packed.at(packed.size() - sizeof size), sizeof size);
    std::string bytes(size, '\0');
    z_stream stream = {.next_in = reinterpret_cast<Bytef*>(packed.data()),
                       .avail_in = static_cast<uInt>(packed.size()),
                       .next_out = reinterpret_cast<Bytef*>(bytes.data()),
                       .avail_out = size};
    EXPECT_EQ(inflateInit2(&stream, 15 + 16), Z_OK);
    EXPECT_EQ(inflate(&stream, Z_FINISH), Z_STREAM_END);
    inflateEnd(&stream);
    return bytes;
}

/// Every number in the text as a byte.
std::string numbers_as_bytes(std::string_view text) {
    std::string bytes;
    for (std::size_t at = 1; at < text.size(); ++at) {
        const bool starts = std::string_view(" ,{").find(text[at - 1]) != std::string_view::npos;
        int value = 0;
        if (starts && std::from_chars(&text[at], text.data() + text.size(), value).ec == std::errc())
            bytes += static_cast<char>(value);
    }
    return bytes;
}

auto findings_of(const run::Outcome& outcome) {
    std::vector<std::tuple<FindingKind, std::string, u32, u64>> found;
    found.reserve(outcome.verdict.findings.size());
    for (const findings::Finding& finding : outcome.verdict.findings)
        found.emplace_back(finding.kind, finding.title, finding.line, finding.elements);
    return found;
}

}  // namespace

std::string part_of(const std::string& html, const std::string& id) {
    const std::string start = R"(<script type="application/gzip" id=")" + id + "\">";
    const std::string rest = html.substr(html.find(start)).substr(start.size());
    return gunzipped(from_base64(rest.substr(0, rest.find('<'))));
}

std::map<std::string, double> facts_of(const std::shared_ptr<const run::Outcome>& outcome, scene::View view) {
    Control control;
    run::Timeline timeline(outcome);
    views::ViewCache cache;
    cache.follow(outcome);
    const run::Frame frame = run::complete_frame(outcome, {outcome->setup, std::move(view)}, timeline, control);
    const auto diagram = views::make_diagram(frame, cache, control);
    EXPECT_THAT(diagram->basis(), testing::Not(testing::HasSubstr("nvcc for")));
    return diagram->facts();
}

void expect_same_run(const run::Outcome& in_page, const run::Outcome& on_desktop) {
    EXPECT_EQ(findings_of(in_page), findings_of(on_desktop));
    EXPECT_EQ(in_page.summary().line_threads, on_desktop.summary().line_threads);
    const Cells &cells = in_page.record.cells, &wanted = on_desktop.record.cells;
    ASSERT_EQ(cells.values.size(), wanted.values.size());
    for (std::size_t buffer = 0; buffer < cells.values.size(); ++buffer) {
        EXPECT_EQ(in_page.job().buffers[buffer].name, on_desktop.job().buffers[buffer].name);
        if (!wanted.values[buffer]) continue;
        EXPECT_TRUE(cells.values[buffer]->cells<u8>() == wanted.values[buffer]->cells<u8>()) << buffer;
        EXPECT_TRUE(cells.elements[buffer]->cells<u8>() == wanted.elements[buffer]->cells<u8>()) << buffer;
    }
}

WrittenPage::WrittenPage(const std::filesystem::path& file)
    : html(read_file(file)), bundle(page::read_bundle(part_of(html, "bundle"))), tools(bundle) {}

std::shared_ptr<const scene::Scene> WrittenPage::scene(std::size_t entry) const {
    return std::make_shared<const scene::Scene>(page::scene_of(bundle.entries.at(entry)));
}

std::shared_ptr<const run::Outcome> WrittenPage::run(const Arguments& assignments, std::size_t entry) const {
    const auto shown = scene(entry);
    scene::Setup setup = shown->deck.current.state.setup;
    for (const std::string& assignment : assignments) scene::assign(*shown, setup, assignment);
    Control control;
    return run::Runner(tools.tools()).run(shown, setup, control);
}

std::string WrittenPage::everything() const {
    constexpr std::size_t capture_head = 29;
    std::string text = page::bundle_bytes(bundle);
    for (std::size_t entry = 0; entry < bundle.entries.size(); ++entry) {
        if (const auto program = scene(entry)->capture())
            text += capture::unpacked(capture::file_bytes(*program).substr(capture_head), 1U << 30).value();
    }
    return text + numbers_as_bytes(text);
}

Answer Pages::write(Arguments arguments) const {
    arguments.insert(arguments.begin(), {"page", "-o", file});
    return run_gridlens(arguments);
}

WrittenPage Pages::page_of(const Arguments& arguments) {
    const Answer answer = write(arguments);
    if (answer.status != 0) throw std::runtime_error(answer.err);
    said = answer.out;
    return WrittenPage(file);
}

}  // namespace gridlens::test
