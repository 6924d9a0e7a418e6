// cp.async, which memcpy_async becomes from compute capability 8.0 on. A copy is done at once, so no wait is needed.
#include "gpu/sim/ops/opcodes.h"

namespace gridlens::sim {
namespace {

Outputs byte_is_copied(const Op& op, const Inputs& in) { return {op.offset < static_cast<u32>(in[0])}; }

/// `size` says how many of the bytes come from the source. The others are zero, and their source is not touched.
void copy_and_pad(Decoder& decoder, Op load, Op store, i64 bytes, Ref size) {
    require(!decoder.guard() && size.width != Width::Bit);
    load.type = store.type = {.bytes = 1};
    load.to[0] = store.from[0] = decoder.allocate(Width::Narrow);
    load.guard = decoder.allocate(Width::Bit);
    for (i64 byte = 0; byte < bytes; ++byte, ++load.offset, ++store.offset) {
        decoder.emit({.run = run_copy, .to = load.to, .from = {decoder.constant(0, Width::Narrow)}});
        decoder.emit({.to = {load.guard}, .from = {size}, .formula = byte_is_copied, .offset = byte});
        decoder.emit_unguarded(load);
        decoder.emit(store);
    }
}

}  // namespace

bool decode_async_copy(Decoder& decoder) {
    if (decoder.instruction().opcode != "cp") return false;
    require(decoder.take("async"));
    if (decoder.take_one({"commit_group", "wait_group", "wait_all"})) return true;
    require(decoder.take_one({"ca", "cg"}) && decoder.take_one({"shared", "shared::cta"}) && decoder.take("global"));
    decoder.ignore({"L2::64B", "L2::128B", "L2::256B"});
    Op load = {.run = run_load}, store = {.run = run_store, .space = ptx::Space::Shared};
    decoder.set_address(store, decoder.operand(0));
    decoder.set_address(load, decoder.operand(1));
    const ptx::Operand& size = decoder.instruction().operands.back();
    const i64 bytes = decoder.operand(2).value;
    require(bytes == 4 || bytes == 8 || bytes == 16);
    if (size != decoder.operand(2)) {
        copy_and_pad(decoder, load, store, bytes, decoder.source(size, b32_type));
        return true;
    }
    load.count = store.count = static_cast<u8>(bytes / 4);
    for (u32 part = 0; part < load.count; ++part) load.to[part] = store.from[part] = decoder.allocate(Width::Narrow);
    decoder.emit(load);
    decoder.emit(store);
    return true;
}

}  // namespace gridlens::sim
