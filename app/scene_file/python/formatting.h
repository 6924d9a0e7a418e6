// Python's ways of putting values into a string.
#pragma once

#include <functional>
#include <optional>

#include "app/scene_file/python/traced_text.h"

namespace gridlens::scene_file::python {

/// Gives the text of a field's value, by the field's name or by its number from 0; none if that is not known.
using FieldValues = std::function<std::optional<TracedText>(const std::string& field)>;

/// The name in the code for the value of a Python expression that is not known: "PYTHON_tile".
std::string unknown_name(std::string_view expression);

/// As str.format() and an f-string do: "{tile}", "{}".
TracedText with_braces_filled(const TracedText& format, const FieldValues& values);

/// As the % operator does: "%(tile)d", "%s".
TracedText with_percents_filled(const TracedText& format, const FieldValues& values);

/// As str.replace() does. `old` is not empty.
TracedText with_all_replaced(const TracedText& text, const std::string& old, const TracedText& replacement);

/// Appends letters that Python has put in. Those of one line lose their origin, as they do not belong to that line.
void append_value(TracedText& text, const TracedText& value);

}  // namespace gridlens::scene_file::python
