// Asks before a whole program's host code runs, and for the program's arguments, input and other sources.
#pragma once

#include "app/document/document.h"
#include "app/ui/widgets/dialog.h"
#include "app/ui/work/program_run.h"

namespace gridlens::ui {

class RunDialog : public Dialog {
public:
    RunDialog(DialogHost& host, const document::Document& document, ProgramRun& program)
        : Dialog(host, "run"), document_(document), program_(program) {}
    void open() override;
    /// Opens the dialog again, to say why the program could not be run.
    void show_failure(const std::string& error) { show(program_.request.arguments, error.substr(0, 2000)); }

private:
    void draw() override;

    const document::Document& document_;
    ProgramRun& program_;
    std::vector<std::filesystem::path> neighbours_;  ///< the sources beside the program that have no main()
};

}  // namespace gridlens::ui
