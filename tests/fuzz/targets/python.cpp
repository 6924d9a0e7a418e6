// Notebooks and Python files.
#include "app/scene_file/parts.h"
#include "gpu/base/utf8.h"
#include "tests/fuzz/targets/checks.h"

namespace gridlens::fuzz {

void check_python(std::string_view bytes) {
    const std::string text = normalized_text(bytes), name = text.starts_with('{') ? "k.ipynb" : "k.py";
    const std::string code = scene_file::parts_of(text, name).at(0).code;
    const std::string kept = scene_file::with_part_edited(text, name, 1, code);
    require(scene_file::parts_of(kept, name).at(0).code == code, "code that was not edited comes back");
    require(name == "k.ipynb" || kept == text, "a Python file that was not edited is unchanged");
    std::mt19937 random(static_cast<u32>(whim_of(bytes)));
    try {
        scene_file::with_part_edited(text, name, 1, normalized_text(mutated(code, random)));
    } catch (const BadInput&) {
        return;  // the file cannot hold that edit
    }
}

Seeds python_seeds() {
    return {data_file("published/inline.py"), data_file("published/notebook.ipynb"),
            "n = 4\nhead = '#define M %(n)d\\n' % {'n': n}\n# %%cuda\n# int main() {}\n\n"
            "use(cuda_sources=[head, f'__global__ void k() {{\\n' \"a[{0}];\\x0a\".format(n) + str(m) + '}'])\n"};
}

}  // namespace gridlens::fuzz
