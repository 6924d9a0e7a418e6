#include "app/cli/command_files.h"

#include "app/native/open.h"
#include "app/scene_file/scene_file.h"
#include "gpu/platform/input_files.h"

namespace gridlens::cli {

void CommandFiles::add_output(const std::string& name, native::FileKind kind) {
    if (!name.empty() && name != "-") outputs_.push_back({name, kind});
}

void CommandFiles::add_inputs(const native::InputFiles& files) {
    inputs_.insert(inputs_.end(), files.begin(), files.end());
}

void CommandFiles::add_scene(const std::string& name) {
    // A pipe can be read only once, and a capture names no other file.
    if (std::error_code ignored; outputs_.empty() || !std::filesystem::is_regular_file(name, ignored)) return;
    if (scene_file::is_cuda_source(name) || extension_of(name) == scene_file::capture_extension)
        return add_inputs(native::source_files(name));
    add_inputs(native::scene_files(loaded_[name] = scene_file::load(name)));
}

scene::Scene CommandFiles::open_scene(const std::string& name) {
    auto loaded = loaded_.extract(name);
    return loaded ? std::move(loaded.mapped()) : native::open_scene(name);
}

std::shared_ptr<const scene::Scene> CommandFiles::open(const native::SceneChoice& choice) {
    return std::make_shared<const scene::Scene>(native::with_choice(open_scene(choice.name), choice));
}

void CommandFiles::add_arguments(const std::vector<std::string>& arguments) {
    for (const std::string& argument : arguments) {
        if (std::error_code ignored; std::filesystem::is_regular_file(argument, ignored))
            inputs_.emplace_back(argument);
    }
}

void CommandFiles::add(const native::SceneChoice& scene) { add_scene(scene.name); }

void CommandFiles::add(const FigureOptions& options) {
    // Numbered pages are checked by the export, once it knows how many there are.
    if (options.steps == "none" || extension_of(options.file) == ".pdf")
        add_output(options.file, native::FileKind::Figure);
    add(options.scene);
}

void CommandFiles::add(const CaptureOptions& options) {
    add_output(options.save, native::FileKind::Capture);
    add_output(options.scene, native::FileKind::Scene);
    if (outputs_.empty()) return;
    for (const std::string& file : options.files) add_inputs(native::source_files(file, options.build.include_folders));
    add_arguments(options.arguments);
    inputs_.emplace_back("/dev/stdin");
}

void CommandFiles::add(const CheckOptions& options) {
    add_output(options.csv, native::FileKind::Grades);
    inputs_.insert(inputs_.end(), {options.expect, options.input});
    inputs_.insert(inputs_.end(), options.data.begin(), options.data.end());
    add_arguments(options.arguments);
    // Each submission is named by itself, because it may be a link to somewhere else.
    std::error_code reported_by_the_command;
    for (const auto& entry : std::filesystem::directory_iterator(options.folder, reported_by_the_command)) {
        if (std::error_code ignored; entry.is_directory(ignored) || native::is_source_file(entry.path()))
            inputs_.push_back(entry.path());
    }
}

void CommandFiles::add(const LessonsOptions& options) {
    // The command itself refuses to copy a lesson over any file.
    if (std::error_code ignored; !options.copy.empty() && !std::filesystem::exists(options.copy[1], ignored))
        add_output(options.copy[1], native::FileKind::Scene);
    for (const std::string& name : options.names) add_scene(name);
}

}  // namespace gridlens::cli
