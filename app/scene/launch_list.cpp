#include "app/scene/launch_list.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/scene/grid.h"
#include "app/scene/write_scene.h"
#include "gpu/base/error.h"

namespace gridlens::scene {
namespace {

class WrittenLaunches final : public LaunchList {
    std::size_t count(const Scene& scene) const override { return scene.launches.size(); }

    std::optional<std::vector<std::string_view>> buffer_names(const Scene& scene) const override {
        std::vector<std::string_view> names(scene.buffers.size());
        std::ranges::transform(scene.buffers, names.begin(), &BufferSpec::name);
        return names;
    }

    std::vector<GridMode> grid_modes(const Scene& scene, const Setup& setup) const override {
        const LaunchSpec& launch = scene.launches.at(setup.launch);
        std::vector<GridMode> modes;
        if (written_rounding(launch) == GridMode::AsWritten) modes.push_back(GridMode::AsWritten);
        if (can_round(launch)) modes.insert(modes.end(), {GridMode::Up, GridMode::Down});
        modes.push_back(GridMode::ByHand);
        return modes;
    }

    GridMode grid_mode(const Scene& scene, const Setup& setup) const override {
        const LaunchSpec& launch = scene.launches.at(setup.launch);
        if (setup.grid == GridMode::ByHand && setup.hand_launch == setup.launch) return GridMode::ByHand;
        const bool rounded = setup.grid == GridMode::Up || setup.grid == GridMode::Down;
        return rounded && can_round(launch) ? setup.grid : written_rounding(launch);
    }

    std::vector<std::string> grid_arithmetic(const Scene& scene, const Setup& setup) const override {
        std::vector<std::string> lines;
        for (int axis = 0; axis < scene.launches.at(setup.launch).dimensions; ++axis) {
            const Expression size = grid_size(scene, setup, setup.launch, axis);
            const std::string sum = substituted(size, setup.values);
            try {
                const std::string result = std::to_string(evaluate_integer(size, setup.values));
                lines.push_back(sum == result ? sum : fmt::format("{} = {}", sum, result));
            } catch (const BadInput&) {
                lines.push_back(sum + " has no value");
            }
        }
        return lines;
    }

    bool follows_code() const override { return true; }

    std::string no_setup_because(const Scene& scene) const override {
        return awaits_proposal(scene) ? "There is none until the code compiles." : "";
    }

    std::vector<PrintedText> printed(std::string_view by_kernels) const override { return {{"PRINTED", by_kernels}}; }

    std::filesystem::path named_source(const Scene& scene) const override { return scene.source_path; }

    std::string text(const Scene& scene, const Deck& deck, Destination destination,
                     const Headers& headers) const override {
        return edited_scene_text(scene, deck, destination, headers);
    }

    bool embeds_whole() const override { return true; }

    std::shared_ptr<const capture::Capture> capture() const override { return nullptr; }
};

}  // namespace

std::shared_ptr<const LaunchList> written_launches() {
    static const auto list = std::make_shared<const WrittenLaunches>();
    return list;
}

}  // namespace gridlens::scene
