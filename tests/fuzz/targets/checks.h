// The parts of the targets, and what they share.
#pragma once

#include "app/run/runner.h"
#include "gpu/capture/format/capture.h"
#include "tests/fuzz/targets/targets.h"

namespace gridlens::fuzz {

using Seeds = std::vector<std::string>;

void check_ptx(std::string_view text);
void check_dwarf(std::string_view sections);
void check_elf(std::string_view bytes);
void check_source(std::string_view text);
void check_python(std::string_view bytes);
void check_expression(std::string_view text);
void check_scene(std::string_view bytes);
void check_figure(std::string_view bytes);
void check_capture(std::string_view body);

Seeds ptx_seeds();
Seeds dwarf_seeds();
Seeds elf_seeds();
Seeds source_seeds();
Seeds python_seeds();
Seeds expression_seeds();
Seeds scene_seeds();
Seeds figure_seeds();
Seeds capture_seeds();

std::string data_file(const std::string& name);

/// tests/data/stored/varied.glcap
const capture::Capture& varied_capture();

/// Bytes hold no choice of what to do with them, so their hash makes it.
inline u64 whim_of(std::string_view bytes) { return std::hash<std::string_view>()(bytes); }

/// Cuts its loops short. False for a job that is too large to run thousands of times.
bool make_quick(Job& job);

/// Lays out a figure of the state, with its detail, as the window would show it.
void draw(const std::shared_ptr<const run::Outcome>& outcome, const scene::State& state);

/// Runs one of its launches, and does something that a user might.
void use_capture(capture::Capture run, u64 whim);

}  // namespace gridlens::fuzz
