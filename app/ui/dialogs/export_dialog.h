// Asks which figures to make, what they show and carry, and where they go.
#pragma once

#include "app/document/document.h"
#include "app/ui/dialogs/path_dialog.h"
#include "app/ui/editor/code_status.h"
#include "app/ui/work/exporter.h"
#include "app/ui/work/work_opener.h"

namespace gridlens::ui {

class ExportDialog : public PathDialog {
public:
    ExportDialog(DialogHost& host, const document::Document& document, const CodeStatus& code, Exporter& exporter)
        : PathDialog(host, "export"), document_(document), code_(code), exporter_(exporter) {}
    void open() override { ask(last_file_.empty() ? unused_file(document_, "figure", "png") : last_file_); }
    /// Opens the dialog, ready to export every pin as one PDF.
    void open_for_pins();
    figure::Steps steps() const { return steps_; }

private:
    void draw() override;

    const document::Document& document_;
    const CodeStatus& code_;
    Exporter& exporter_;
    figure::Steps steps_ = figure::Steps::None;
    std::filesystem::path last_file_;
};

}  // namespace gridlens::ui
