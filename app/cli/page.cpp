// gridlens page
#include <fmt/format.h>

#include "app/cli/options.h"
#include "app/page_file/combinations.h"
#include "app/page_file/export.h"
#include "app/page_file/pack.h"
#include "app/run/lessons.h"
#include "gpu/base/text.h"

namespace gridlens::cli {
namespace {

struct PageOptions {
    native::SourceChoice source;
    std::vector<std::string> scenes, ranges;
    bool course = false;
    std::string file;
    page_file::Choices choices;
};

void add_page_options(Parser& parser, PageOptions& options) {
    parser.add_option("scenes", options.scenes, "Scene files, files with a kernel, saved captures, or lessons' ids");
    add_source_options(parser, options.source);
    parser.add_flag("--course", options.course, "All the built-in lessons, in front of any scenes");
    parser.add_option("-o,--output", options.file, "The .html file to write")->type_name("FILE")->required();
    parser.add_option("--title", options.choices.title, "The page's title");
    parser.add_flag("--solutions", options.choices.solutions, "Put the solutions of exercises in");
    add_word_option(parser, "--carry", options.choices.carry, figure::carry_words,
                    "shown, the default, is the code that the kernels need; state also allows a capture's kernels and "
                    "data; all is the whole source",
                    figure::Carry::Shown);
    parser
        .add_option("--range", options.ranges,
                    fmt::format("The range of a slider in the page. A scene's switches and compile-time sliders may "
                                "have {} combinations",
                                page_file::most_combinations))
        ->type_name("NAME=A..B")
        ->allow_extra_args(false);
}

int write_page(const PageOptions& options, Invocation& call) {
    if (options.scenes.empty() && !options.course) throw BadInput("name the scenes for the page, or give --course");
    if (!page_file::names_page(options.file))
        throw BadInput(fmt::format("{} must end in .html, or a browser will not open it as a page", options.file));
    call.add_output(options.file, native::FileKind::Page);
    call.check_files();

    std::vector<scene::Scene> scenes;
    page_file::Choices choices = options.choices;
    if (options.course) {
        std::ranges::transform(run::lessons(), std::back_inserter(scenes), run::lesson_scene);
        if (choices.title.empty()) choices.title = "The Gridlens course";
    }
    for (const std::string& name : options.scenes)
        scenes.push_back(*call.open({.name = name, .source = options.source}));
    for (const std::string& range : options.ranges) page_file::set_range(scenes, range);
    page_file::check_scenes(scenes, choices);

    if (const std::string_view notice = page_file::viewer_notice(); !notice.empty()) call.err << notice << '\n';
    Control& control = call.begin_work({"Making the page"});
    const auto name_stage = [&call](std::string_view stage, std::size_t done, std::size_t /*total*/) {
        if (done == 0) call.progress.begin({std::string(stage)});
    };
    const page_file::Written written = page_file::export_page(scenes, choices, options.file, control, name_stage);
    call.give(fmt::format("Wrote {} ({})\n{}", options.file, byte_size(written.bytes), written.manifest),
              {{"files", {options.file}},
               {"bytes", written.bytes},
               {"scenes", written.ids},
               {"carries", trimmed(written.manifest)}});
    return 0;
}

}  // namespace

Action add_page(Parser& parser) { return action_of(parser, add_page_options, write_page); }

}  // namespace gridlens::cli
