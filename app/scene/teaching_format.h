// The keys that make a pin a step of a lesson. Reading undoes writing exactly.
#pragma once

#include "app/scene/state.h"
#include "app/scene/toml/reader.h"

namespace gridlens::scene {

/// Reads a [state] or a [[pin]]. Throws BadInput, with the line, for prose or an expression that is malformed.
Teaching read_teaching(const Field& table);

/// `text` and `try`, which stand in the slide's own table.
std::string teaching_keys(const Teaching& teaching);
/// The tables [KEY.question] and [KEY.exercise], which follow the slide's own table.
std::string teaching_tables(const Teaching& teaching, std::string_view key);

}  // namespace gridlens::scene
