#include "app/scene/arrangement.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "app/scene/fragment.h"
#include "gpu/base/error.h"
#include "gpu/base/lookalikes.h"
#include "gpu/base/text.h"
#include "gpu/base/utf8.h"
#include "gpu/source/tokens.h"

namespace gridlens::scene {
namespace {

constexpr std::size_t most_names = 1000;  ///< of sliders, of switches, and of buffers before they are run

/// Sliders, switches and buffers share one set of names, since all may stand among a launch's arguments.
void claim_name(const Field& entry, std::vector<std::string>& taken) {
    const std::string& name = entry.key();
    if (!source::is_name(name) || !std::ranges::all_of(name, is_ascii))
        entry.fail("is not a C name: use letters, digits and _");
    if (std::ranges::count(taken, name) > 0) entry.fail("is already the name of a slider or switch");
    taken.push_back(name);
}

/// "{nx, ny, 1}": the numbers in a struct.
Expression parse_braces(const std::string& text, const std::string& place) {
    Expression list = {text, {.kind = ExpressionNode::Kind::Operation, .text = "{}"}, place};
    for (const std::string& member : split_expressions(std::string_view(text).substr(1, text.size() - 2))) {
        if (!member.empty()) list.root.operands.push_back(parse_expression(member, place).root);
    }
    return list;
}

std::vector<Expression> read_expressions(const std::vector<Field>& fields, const std::vector<std::string>& names) {
    std::vector<Expression> result;
    result.reserve(fields.size());
    for (const Field& field : fields) result.push_back(read_expression(field, names));
    return result;
}

Slider read_slider(const Field& entry) {
    entry.allow_only({"value", "min", "max", "label", "constant"});
    Slider slider = {.name = entry.key(), .value = entry.at("value").integer()};
    const auto min = entry.find("min"), max = entry.find("max"), label = entry.find("label");
    slider.min = min ? min->integer() : std::min<i64>(1, slider.value);
    slider.max = max ? max->integer() : std::max<i64>(1024, slider.value);
    if (label) slider.label = label->text();
    if (const auto constant = entry.find("constant")) slider.constant = constant->boolean();
    if (slider.value < slider.min || slider.value > slider.max) {
        entry.fail(
            fmt::format("has the value {}, outside its range of {} to {}", slider.value, slider.min, slider.max));
    }
    return slider;
}

Switch read_switch(const Field& entry) {
    entry.allow_only({"value", "label"});
    const auto label = entry.find("label");
    return {entry.key(), label ? label->text() : entry.key(), entry.at("value").boolean()};
}

/// Adds the numbers of a list, or of a list of rows, in the order of memory.
void read_values(const Field& field, std::vector<Number>& values) {
    if (field.kind() == Field::Kind::Array) {
        std::optional<std::size_t> row_length;
        for (const Field& item : field.items(1)) {
            const std::size_t before = values.size();
            read_values(item, values);
            const std::size_t length = values.size() - before;
            if (row_length && length != *row_length) item.fail("has rows of different lengths");
            row_length = length;
        }
    } else if (field.kind() != Field::Kind::Integer && field.kind() != Field::Kind::Real) {
        field.fail("must hold numbers only, such as [10, 1, 8, -1]");
    } else if (values.size() == most_items) {
        throw Unsupported(fmt::format("{}: fill has more than {} values, which is Gridlens's limit", field.place(),
                                      grouped(most_items)));
    } else {
        values.push_back(field.kind() == Field::Kind::Integer ? Number(field.integer()) : Number(field.real()));
    }
}

void read_fill(const Field& fill, const FindImage& find_image, BufferSpec& buffer) {
    buffer.fill = Fill::Zeros;
    if (fill.kind() != Field::Kind::Text) {
        read_values(fill, buffer.values);
    } else if (fill.text().find_first_of("./") != std::string::npos) {
        buffer.image = find_image(buffer.name, fill);
    } else {
        buffer.fill = static_cast<Fill>(fill.choice(fill_words));
    }
}

BufferSpec read_buffer(const Field& entry, const std::vector<std::string>& names, const FindImage& find_image) {
    entry.allow_only({"shape", "fill", "guessed"});
    const auto fill = entry.find("fill"), guessed = entry.find("guessed");
    BufferSpec buffer = {.name = entry.key(),
                         .shape = read_expressions(entry.at("shape").items(1, 8), names),
                         .place = entry.place(),
                         .guessed = guessed && guessed->boolean()};
    if (fill) read_fill(*fill, find_image, buffer);
    return buffer;
}

/// Checks the last buffer's picture, with those before it.
void limit_images(const std::vector<BufferSpec>& buffers) {
    std::set<const Image*> images;
    u64 bytes = 0;
    for (const BufferSpec& buffer : buffers) {
        if (buffer.image && images.insert(buffer.image->image.get()).second)
            bytes += buffer.image->image->file().size();
    }
    if (bytes <= most_image_bytes) return;
    throw Unsupported(fmt::format("{}: the scene's pictures have {} in all, and Gridlens's limit is {}",
                                  buffers.back().place, byte_size(bytes), byte_size(most_image_bytes)));
}

LaunchSpec read_launch(const Field& table, const std::vector<std::string>& numbers,
                       const std::vector<std::string>& numbers_and_buffers) {
    table.allow_only({"kernel", "grid", "block", "shared", "args"});
    LaunchSpec launch = {.kernel = table.at("kernel").text(),
                         .grid = read_expressions(table.at("grid").items(1, 3), numbers),
                         .block = read_expressions(table.at("block").items(1, 3), numbers),
                         .shared = parse_expression("0", table.place()),
                         .place = table.place()};
    const Expression one = parse_expression("1", table.place());
    launch.grid.resize(3, one);
    launch.block.resize(3, one);
    for (int axis = 1; axis < 3; ++axis) {
        if (launch.grid[axis].root != one.root || launch.block[axis].root != one.root) launch.dimensions = axis + 1;
    }
    if (const auto shared = table.find("shared")) launch.shared = read_expression(*shared, numbers);
    if (const auto args = table.find("args")) launch.arguments = read_expressions(args->items(), numbers_and_buffers);
    return launch;
}

/// A slider that is a block's size along one axis, and nothing's length, is shown as that.
void label_sliders(Scene& scene) {
    for (Slider& slider : scene.sliders) {
        std::string axes;
        for (const LaunchSpec& launch : scene.launches) {
            for (int axis = 0; axis < 3; ++axis) {
                const bool sizes = plain_name(launch.block[axis]) == slider.name;
                if (sizes && axes.find(axis_name(axis)) == std::string::npos) axes += axis_name(axis);
            }
        }
        slider.sizes_block = !axes.empty();
        for (const BufferSpec& buffer : scene.buffers) {
            for (const Expression& size : buffer.shape) slider.sizes_block &= plain_name(size) != slider.name;
        }
        if (slider.label.empty())
            slider.label =
                slider.sizes_block && !slider.constant && axes.size() == 1 ? "blockDim." + axes : slider.name;
    }
    // Two launches with a block slider each must stay apart.
    const std::vector<Slider> all = scene.sliders;
    for (Slider& slider : scene.sliders) {
        if (std::ranges::count(all, slider.label, &Slider::label) > 1) slider.label = slider.name;
    }
}

std::vector<Field> entries_of(const Field& root, std::string_view key) {
    const auto table = root.find(key);
    return table ? table->entries(most_names) : std::vector<Field>();
}

}  // namespace

Expression read_expression(const Field& field, const std::vector<std::string>& names) {
    std::string text;
    if (field.kind() == Field::Kind::Integer) {
        text = std::to_string(field.integer());
    } else if (field.kind() == Field::Kind::Real) {
        text = number_text(field.real());
    } else if (field.kind() == Field::Kind::Boolean) {
        text = field.boolean() ? "true" : "false";
    } else {
        if (field.kind() != Field::Kind::Text) field.fail("must hold numbers, or expressions in quotes");
        text = trimmed(plain_characters(field.text()));
    }
    if (text.size() > longest_expression && !text.starts_with('{')) {
        throw Unsupported(fmt::format("{}: this expression has {}, and Gridlens's limit is {}", field.place(),
                                      counted(text.size(), "character"), grouped(longest_expression)));
    }
    const bool braces = field.key() == "args" && text.starts_with('{') && text.ends_with('}');
    Expression expression = braces ? parse_braces(text, field.place()) : parse_expression(text, field.place());
    for (const std::string& name : names_in(expression.root)) {
        if (std::ranges::find(names, name) != names.end()) continue;
        field.fail(fmt::format("uses the unknown name {}{}", name, suggestion(name, names)));
    }
    return expression;
}

void read_arrangement(const Field& root, Scene& scene, const FindImage& find_image) {
    const auto title = root.find("title"), fragment = root.find("fragment");
    scene.title = title ? title->text() : normalized_text(std::filesystem::path(scene.name).stem().string());
    if (const auto topic = root.find("topic")) scene.topic = topic->text();
    if (const auto summary = root.find("summary")) scene.summary = summary->text();
    scene.fragment = fragment && fragment->boolean();
    scene.set_aside = scene.fragment ? sift(scene.code).set_aside : std::vector<u32>();
    scene.sliders.clear();
    scene.switches.clear();
    scene.buffers.clear();
    scene.launches.clear();

    std::vector<std::string> names;
    for (const Field& entry : entries_of(root, "sliders")) {
        claim_name(entry, names);
        scene.sliders.push_back(read_slider(entry));
    }
    for (const Field& entry : entries_of(root, "switches")) {
        claim_name(entry, names);
        scene.switches.push_back(read_switch(entry));
    }
    const std::vector<std::string> numbers = names;
    for (const Field& entry : entries_of(root, "buffers")) {
        claim_name(entry, names);
        scene.buffers.push_back(read_buffer(entry, numbers, find_image));
        if (scene.buffers.back().image) limit_images(scene.buffers);
    }
    for (const Field& launch : root.at("launch").items(1))
        scene.launches.push_back(read_launch(launch, numbers, names));
    label_sliders(scene);
}

}  // namespace gridlens::scene
