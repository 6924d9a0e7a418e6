#include "app/cli/subcommands.h"

#include <algorithm>

#include "app/native/open.h"
#include "app/scene_file/scene_file.h"
#include "gpu/platform/files.h"

namespace gridlens::cli {

Control& Invocation::begin_work(WorkTitle title) {
    // Ctrl+C must not leave the progress on the screen.
    if (progress.is_on_terminal() && !interrupt) interrupt.emplace(control);
    progress.begin(std::move(title));
    return control;
}

Control& Invocation::begin_running(const scene::Scene& scene) {
    const auto largest = std::ranges::max_element(scene.sliders, {}, &scene::Slider::max);
    const std::string option = largest == scene.sliders.end() ? "" : ", as with --set " + largest->name + "=N";
    return begin_work(
        {"Running the kernels",
         "Most mistakes show at a small size too: press Ctrl+C, and choose a smaller one" + option + '.'});
}

void Invocation::add_output(const std::string& name, native::FileKind kind) {
    if (!name.empty() && name != "-") outputs.push_back({name, kind});
}

void Invocation::add_inputs(const native::InputFiles& files) {
    inputs.insert(inputs.end(), files.begin(), files.end());
}

void Invocation::check_files() {
    for (const std::string& argument : program_arguments) {
        if (std::error_code ignored; std::filesystem::is_regular_file(argument, ignored)) inputs.emplace_back(argument);
    }
    native::check_outputs(outputs, inputs);
    checked = true;
}

scene::Scene Invocation::open_scene(const std::string& name, const native::SourceChoice& source) {
    if (outputs.empty()) return native::open_scene(name, source);
    // Opening CUDA source compiles it, so the check comes first.
    if (scene_file::is_cuda_source(name)) {
        add_inputs(native::source_files(name, source.include_folders));
        check_files();
        return native::open_scene(name, source);
    }
    scene::Scene scene = native::open_scene(name, source);
    add_inputs(native::scene_files(scene));
    check_files();
    return scene;
}

std::shared_ptr<const scene::Scene> Invocation::open(native::SceneChoice choice) {
    choice.tell = [this](const std::string& text) { (report == "-" ? err : out) << text << std::flush; };
    return std::make_shared<const scene::Scene>(native::with_choice(open_scene(choice.name, choice.source), choice));
}

void Invocation::give(const std::string& text, const Json& fields) {
    progress.end();
    if (!checked) check_files();
    if (!report.empty() && report != "-") write_file(report, report_text(fields));
    out << (report == "-" ? report_text(fields) : text) << std::flush;
    if (!out) throw BadInput("cannot write to the standard output");
}

std::string report_text(const Json& fields) {
    Json report = {{"format", 1}};
    report.update(fields);
    return report.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace gridlens::cli
