// The glossary, narrowed as the user types.
#pragma once

#include "app/course/glossary.h"
#include "app/ui/widgets/dialog.h"
#include "app/ui/work/work_opener.h"

namespace gridlens::ui {

class GlossaryDialog : public Dialog {
public:
    GlossaryDialog(DialogHost& host, WorkOpener& opener) : Dialog(host, "glossary", 860), opener_(opener) {}

private:
    void draw() override;
    void draw_term(Rect& area, const course::Term& term, const Rect& window);

    WorkOpener& opener_;
};

}  // namespace gridlens::ui
