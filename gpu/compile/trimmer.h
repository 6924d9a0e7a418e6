// Takes out of a source what keeps nvcc from compiling its kernels, and what they do not need: an #include of a header
// that is not there, and host code with errors. nvcc's own messages say where. Every line keeps its number.
#pragma once

#include "gpu/compile/messages.h"
#include "gpu/source/compile_input.h"

namespace gridlens::compile {

class Trimmer {
public:
    explicit Trimmer(source::CompileInput input) : input_(std::move(input)) {}

    const source::CompileInput& input() const { return input_; }
    const source::Omissions& omissions() const { return omissions_; }
    /// The files that would end an omission if they appeared.
    const std::set<std::filesystem::path>& missing_places() const { return missing_places_; }

    /// Changes input() for the errors in nvcc's messages about it. False if nothing can be taken out, which is always
    /// so unless the input is `kernels_only`.
    bool trim(const std::string& messages);

    /// The messages, with the missing headers named where they may be the cause.
    std::string explained(const std::string& messages) const;

private:
    /// The texts of the source and of the user's headers, by the names that messages give them.
    using Texts = std::map<std::string, std::string>;

    Texts texts() const;
    void set_text(const std::string& file, std::string text);
    bool drop_include(const std::vector<ErrorLine>& places, const Texts& files);
    bool drop_host_code(const std::vector<ErrorLine>& errors, const Texts& files);
    bool add_usual_headers(const std::vector<ErrorLine>& errors);

    source::CompileInput input_;
    source::Omissions omissions_;
    std::set<std::filesystem::path> missing_places_;
};

}  // namespace gridlens::compile
