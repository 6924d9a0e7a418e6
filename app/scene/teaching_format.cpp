#include "app/scene/teaching_format.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/scene/prose.h"
#include "gpu/base/error.h"

namespace gridlens::scene {
namespace {

std::string read_prose(const std::optional<Field>& field) {
    if (!field) return {};
    parse_prose(field->text(), field->place());
    return field->text();
}

std::string number_or_text(const Field& field) {
    return field.kind() == Field::Kind::Integer ? std::to_string(field.integer()) : field.text();
}

std::string read_sum(const Field& field) { return parse_expression(number_or_text(field), field.place()).text; }

Varied read_varied(const Field& table) {
    Varied varied;
    const auto vary = table.find("vary");
    for (const Field& entry : vary ? vary->entries() : std::vector<Field>()) {
        if (plain_name(parse_expression(entry.key(), entry.place())) != entry.key()) entry.fail("is not a name");
        parse_choices(number_or_text(entry), entry.place());
        varied.emplace_back(entry.key(), number_or_text(entry));
    }
    return varied;
}

Question read_question(const Field& table) {
    table.allow_only({"ask", "answer", "working", "vary", "block", "thread", "element"});
    const Field answer = table.at("answer");
    Question question = {read_prose(table.at("ask")), read_prose(table.find("working")),
                         parse_fact(answer.text(), answer.place()).text, read_varied(table)};
    if (table.find("block") || table.find("thread")) {
        for (const Field& item : table.at("block").items(1, 3)) question.block.push_back(read_sum(item));
        for (const Field& item : table.at("thread").items(1, 3)) question.thread.push_back(read_sum(item));
    }
    if (const auto element = table.find("element")) {
        if (!question.block.empty()) element->fail("cannot be selected together with a thread");
        question.element = read_sum(*element);
    }
    return question;
}

Exercise read_exercise(const Field& table) {
    table.allow_only({"ask", "solution", "working", "vary"});
    return {read_prose(table.at("ask")), read_prose(table.find("working")), table.at("solution").text(),
            read_varied(table)};
}

std::string text_line(std::string_view key, const std::string& text, bool needed = false) {
    if (text.empty() && !needed) return {};
    const bool long_form = text.find('\n') != std::string::npos;
    return fmt::format("{} = {}\n", key, long_form ? block_string(text) : toml_string(text));
}

std::string list_line(std::string_view key, std::vector<std::string> items) {
    for (std::string& item : items) item = toml_string(item);
    return items.empty() ? "" : fmt::format("{} = [{}]\n", key, fmt::join(items, ", "));
}

std::string vary_line(const Varied& varied) {
    std::vector<std::string> entries;
    for (const auto& [name, choices] : varied) entries.push_back(fmt::format("{} = {}", name, toml_string(choices)));
    return entries.empty() ? "" : fmt::format("vary = {{ {} }}\n", fmt::join(entries, ", "));
}

}  // namespace

Teaching read_teaching(const Field& table) {
    Teaching teaching = {read_prose(table.find("text")), read_prose(table.find("try"))};
    if (const auto question = table.find("question")) teaching.question = read_question(*question);
    if (const auto exercise = table.find("exercise")) {
        if (teaching.question) exercise->fail("needs a step of its own: this one has a question");
        teaching.exercise = read_exercise(*exercise);
    }
    if (teaching != Teaching{}) read_prose(table.find("caption"));
    return teaching;
}

std::string teaching_keys(const Teaching& teaching) {
    return text_line("text", teaching.text) + text_line("try", teaching.to_try);
}

std::string teaching_tables(const Teaching& teaching, std::string_view key) {
    std::string text;
    if (const auto& question = teaching.question) {
        text += fmt::format("\n[{}.question]\n", key) + vary_line(question->vary) +
                list_line("block", question->block) + list_line("thread", question->thread) +
                text_line("element", question->element) + text_line("ask", question->ask, true) +
                text_line("answer", question->answer) + text_line("working", question->working);
    }
    if (const auto& exercise = teaching.exercise) {
        text += fmt::format("\n[{}.exercise]\n", key) + text_line("ask", exercise->ask, true) +
                vary_line(exercise->vary) + text_line("solution", exercise->solution, true) +
                text_line("working", exercise->working);
    }
    return text;
}

}  // namespace gridlens::scene
