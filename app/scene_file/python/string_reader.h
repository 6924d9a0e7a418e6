// Finds the strings that hold kernels, as Python code puts them together. Nothing is run: statements are read from top
// to bottom, whatever function or branch they are in, and only strings and plain numbers have values.
#pragma once

#include <filesystem>
#include <map>
#include <memory>

#include "app/scene_file/python/formatting.h"
#include "gpu/source/tokens.h"

namespace gridlens::scene_file::python {

class StringReader {
public:
    struct Value {
        TracedText text;
        bool is_string = true;  ///< or else a number
        u32 steps = 0;          ///< the longest chain of operations that made it
    };
    using Known = std::shared_ptr<const Value>;  ///< null for any other value

    /// Each string that is read is added to `literals`. A name may be imported from a module in `folder`, if given.
    StringReader(std::vector<Literal>& literals, const std::filesystem::path& folder)
        : literals_(literals), folders_(folder.empty() ? 0 : 1, folder) {}

    /// Reads a cell's python_tokens(). Variables stay for the next cell. Throws Unsupported for huge strings.
    void read(source::Tokens tokens, std::string_view text, std::size_t cell);

    /// For each literal that says `__global__`, the most complete string that it has become a part of.
    const std::map<u32, Known>& kernel_strings() const { return kernel_strings_; }

private:
    void read_statement(source::Tokens tokens);
    void import_from(std::string_view module, source::Tokens names);
    Known variable(const std::string& name) const;
    Known noted(Value value);
    Known concatenated(const std::vector<std::pair<Known, source::Tokens>>& terms, const Known& separator);
    Known joined(source::Tokens list, const Known& separator);
    Known sum(source::Tokens tokens);
    Known term(source::Tokens tokens);
    Known primary(source::Tokens tokens, std::size_t& at);
    Known adjacent_strings(source::Tokens tokens, std::size_t& at);
    Known method(const Value& self, std::string_view name, source::Tokens arguments);
    FieldValues fields_in(source::Tokens arguments);
    FieldValues variable_fields() const;
    void search(source::Tokens tokens);

    std::vector<Literal>& literals_;
    std::vector<std::filesystem::path> folders_;  ///< the file's own, and then those that it adds to sys.path
    std::map<u32, Known> kernel_strings_;
    std::map<std::string, Known, std::less<>> variables_;
    std::string_view text_;  ///< of the cell that is being read
    std::size_t cell_ = 0;
    std::string target_;  ///< what the statement assigns to
    int depth_ = 0;
    u64 letters_made_ = 0;
};

}  // namespace gridlens::scene_file::python
