// Asks which figures to make, or for a page for a browser; what they show and carry; and where they go.
#pragma once

#include "app/document/document.h"
#include "app/render/gl_objects.h"
#include "app/ui/dialogs/path_dialog.h"
#include "app/ui/editor/code_status.h"
#include "app/ui/work/exporter.h"
#include "app/ui/work/work_opener.h"

namespace gridlens::ui {

class ExportDialog : public PathDialog {
public:
    ExportDialog(DialogHost& host, const document::Document& document, const CodeStatus& code, Exporter& exporter)
        : PathDialog(host, "export", 1060), document_(document), code_(code), exporter_(exporter) {}
    void open() override;
    /// Opens the dialog, ready to export every pin as one PDF.
    void open_for_pins();
    figure::Steps steps() const { return steps_; }

private:
    void draw() override;
    /// Whether the name is that of a page for a browser, and not of a figure.
    bool choose_kind();
    void draw_page(bool entered);
    void choose_pages();
    void draw_preview();
    /// Throws BadInput where the values or the range make no sense.
    figure::Sequence sequence() const;

    const document::Document& document_;
    const CodeStatus& code_;
    Exporter& exporter_;
    figure::Steps steps_ = figure::Steps::None;
    std::string slider_;          ///< whose values are the pages, in place of `steps_`; may be empty
    std::string values_, range_;  ///< as typed; empty for all
    std::filesystem::path last_file_;
    page_file::Choices page_;  ///< chosen anew each time, because consent for one scene is none for the next

    /// The look and the width in pixels that the preview was made for; none until there is one.
    std::optional<std::pair<figure::Options, u32>> previewed_;
    cairo::Preview preview_;  ///< without its pixels, which are in the texture
    render::GlObject texture_;
    std::string preview_problem_;
};

}  // namespace gridlens::ui
