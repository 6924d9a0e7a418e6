// The list of keys.
#pragma once

#include "app/ui/widgets/dialog.h"
#include "app/ui/widgets/shortcuts.h"

namespace gridlens::ui {

class KeysDialog : public Dialog {
public:
    KeysDialog(DialogHost& host, const Shortcuts& shortcuts) : Dialog(host, "keys", 1190), shortcuts_(shortcuts) {}

private:
    void draw() override;

    const Shortcuts& shortcuts_;
};

}  // namespace gridlens::ui
