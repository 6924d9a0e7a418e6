#include "gpu/ptx/program.h"

#include "gpu/ptx/parse.h"

namespace gridlens::ptx {

std::shared_ptr<const Program> load_program(std::string_view ptx, std::string_view source) {
    auto program = std::make_shared<Program>();
    program->module = parse(ptx, source_file_name);
    program->debug = read_debug_info(program->module);
    program->source = source;
    return program;
}

}  // namespace gridlens::ptx
