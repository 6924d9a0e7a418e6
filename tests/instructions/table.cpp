// Every form of every instruction that the simulator runs. Tolerances are those of the PTX manual, plus the half
// place by which the simulator's own answer is rounded.
#include "tests/instructions/forms.h"

namespace gridlens::test {
namespace {

const std::string whole_types = ".<u|s><16|32|64>", bit_types = ".b<16|32|64>", rounded = ".<rn|rz|rm|rp>",
                  to_whole = ".<rni|rzi|rmi|rpi>", all_whole_types = ".<u|s><8|16|32|64>",
                  float_tests = ".<eq|ne|lt|le|gt|ge|equ|neu|ltu|leu|gtu|geu|num|nan>";

std::vector<Forms> integer_forms() {
    constexpr std::string_view carry_out = "$; addc.u32 e,0,0", borrow_out = "$; subc.u32 e,0,0";
    return {
        {"<add|sub|mul.lo|mul.hi|div|rem|min|max>" + whole_types, "t=tt"},
        {"<add|sub>.sat.s32", "t=tt"},
        {"<add|min|max>.<u|s>16x2", "u=uu"},
        {"<min|max>.relu.<s32|s16x2>", "u=uu"},
        {"<mad.lo|mad.hi|sad>" + whole_types, "t=ttt"},
        {"mul.wide.<u|s><16|32>", "w=tt"},
        {"mad.wide.<u|s><16|32>", "w=ttw"},
        {"mul24.<lo|hi>.<u|s>32", "t=tt"},
        {"mad24.<lo|hi>.<u|s>32", "t=ttt"},
        {"<mad|mad24>.hi.sat.s32", "t=ttt"},
        {"<abs|neg>.s<16|32|64>", "t=t"},
        {"add.cc.<u|s><32|64>", "tu=tt", carry_out},
        {"sub.cc.<u|s><32|64>", "tu=tt", borrow_out},
        {"mad.<lo|hi>.cc.<u|s><32|64>", "tu=ttt", carry_out},
        {"addc<|.cc>.<u|s><32|64> d,a,b", "tu=ttu", "add.cc.u32 x,c,c; $; addc.u32 e,0,0"},
        {"subc<|.cc>.<u|s><32|64> d,a,b", "tu=ttu", "sub.cc.u32 x,0x7fffffff,c; $; subc.u32 e,0,0"},
        {"madc.<lo|hi><|.cc>.<u|s><32|64> d,a,b,c", "tu=tttu", "add.cc.u32 x,f,f; $; addc.u32 e,0,0"},
        {"sub.cc.u32 d,b,a", "tu=tt", carry_out},
        {"add.cc.u32 d,b,a", "tu=tt", borrow_out},
        {"<and|or|xor>.<pred|b16|b32|b64>", "t=tt"},
        {"not.<pred|b16|b32|b64>", "t=t"},
        {"cnot" + bit_types, "t=t"},
        {"<shl.b|shr.b|shr.u|shr.s><16|32|64>", "t=tn"},
        {"<shl.b|shr.u|shr.s><32|64> d,a,<3|32|64>", "t=t"},
        {"shf.<l|r>.<wrap|clamp>.b32", "t=ttn"},
        {"<popc|clz>.b<32|64>", "u=t"},
        {"bfind<|.shiftamt>.<u|s><32|64>", "u=t"},
        {"brev.b<32|64>", "t=t"},
        {"bfe.<u|s>32", "t=tnn"},
        {"bfi.b32", "t=ttnn"},
        // PTX allows positions and lengths up to 255, and bases up to 31.
        {"bfe.<u|s>64", "t=tnn", "and.b32 b,b,255; and.b32 c,c,255; $"},
        {"bfi.b64", "t=ttnn", "and.b32 c,c,255; and.b32 f,f,255; $"},
        {"fns.b32", "t=tnn", "and.b32 b,b,31; rem.u32 c,c,41; sub.s32 c,c,20; $"},
        {"bmsk.<wrap|clamp>.b32", "t=nn"},
        {"szext.<wrap|clamp>.<u|s>32", "t=tn"},
        {"prmt.b32<|.f4e|.b4e|.rc8|.ecl|.ecr|.rc16>", "t=ttt"},
        {"lop3.b32 d,a,b,c,<0|1|2|4|8|16|32|64|128|0x96|0xca|0xe8|255>", "t=ttt"},
        {"<dp4a|dp2a.lo|dp2a.hi>.<u|s>32.<u|s>32", "t=ttt"},
        {"vabsdiff<2|4>.<u|s>32.<u|s>32.<u|s>32<|.add>", "t=ttt"},
    };
}

std::vector<Forms> float_forms() {
    return {
        {"<add|sub|mul><|.rn|.rz|.rm|.rp><|.ftz><|.sat>.f32", "t=tt"},
        {"<add|sub|mul><|.rn|.rz|.rm|.rp>.f64", "t=tt"},
        {"<add|sub|mul><|.rn><|.ftz><|.sat>.<f16|f16x2>", "t=tt"},
        {"<add|sub|mul><|.rn>.<bf16|bf16x2>", "t=tt"},
        {"<fma|mad>" + rounded + "<.f32|.ftz.f32|.sat.f32|.ftz.sat.f32|.f64>", "t=ttt"},
        {"fma.rn<|.ftz><|.sat|.relu>.<f16|f16x2>", "t=ttt"},
        {"fma.rn<|.relu>.<bf16|bf16x2>", "t=ttt"},
        {"div" + rounded + "<.f32|.ftz.f32|.f64>", "t=tt"},
        {"<rcp|sqrt>" + rounded + "<.f32|.ftz.f32|.f64>", "t=t"},
        {"<abs|neg><.f32|.ftz.f32|.f64|.f16|.ftz.f16|.f16x2|.ftz.f16x2|.bf16|.bf16x2>", "t=t"},
        {"<min|max><|.ftz><|.NaN><|.xorsign.abs>.<f32|f16|f16x2>", "t=tt"},
        {"<min|max><|.NaN><|.xorsign.abs>.<bf16|bf16x2>", "t=tt"},
        {"<min|max>.f64", "t=tt"},
        {"copysign.f<32|64>", "t=tt"},
        {"testp.<finite|infinite|number|notanumber|normal|subnormal>.f<32|64>", "p=t"},
        {"add.f32 d,a,<0f3fc00000|0.1|-2.5e-3>", "t=t"},
        {"mul.f64 d,a,<0d3ff8000000000001|0f3dcccccd|0.1>", "t=t"},

        {"div.<approx|full><|.ftz>.f32", "t=tt", "$", {{2}}},
        {"<rcp|sqrt>.approx<|.ftz>.f32", "t=t", "$", {{1}}},
        {"<rsqrt|ex2>.approx<|.ftz>.f32", "t=t", "$", {{2}}},
        {"lg2.approx<|.ftz>.f32", "t=t", "$", {{4, 0x1p-22}}},
        {"<sin|cos>.approx<|.ftz>.f32", "t=r", "$", {{0, 7.1e-7}}},
        {"tanh.approx.f32", "t=t", "$", {{1 << 13}}},
        {"rsqrt.approx.f64", "t=t", "$", {{2}}},
        // These give only the upper 32 bits.
        {"<rcp|rsqrt>.approx.ftz.f64", "t=t", "$", {{u64{2} << 32}}},
        {"<tanh|ex2>.approx.<f16|f16x2>", "t=t", "$", {{1}}},
        {"<tanh.approx|ex2.approx.ftz>.<bf16|bf16x2>", "t=t", "$", {{1}}},
    };
}

std::vector<Forms> comparison_forms() {
    const std::string order = ".<eq|ne|lt|le|gt|ge>", combined = ".<and|or|xor>", results = ".<u32|s32|f32|f16|bf16>",
                      scalars = "<.f32|.ftz.f32|.f64|.f16|.ftz.f16|.bf16>";
    return {
        {"setp" + order + whole_types, "p=tt"},
        {"setp.<lo|ls|hi|hs>.u<16|32|64>", "p=tt"},
        {"setp.<eq|ne>" + bit_types, "p=tt"},
        {"setp" + float_tests + scalars, "p=tt"},
        {"setp" + float_tests + "<.f16x2|.ftz.f16x2|.bf16x2> d|e,a,b", "pp=tt"},
        {"setp" + order + combined + whole_types, "p=ttp"},
        {"setp.<lo|ls|hi|hs>" + combined + ".u<16|32|64>", "p=ttp"},
        {"setp.<eq|ne>" + combined + bit_types, "p=ttp"},
        {"setp" + float_tests + combined + scalars, "p=ttp"},
        {"setp.lt.<s32|u64|f32|f64> d|e,a,b", "pp=tt"},
        {"setp.le" + combined + ".<s16|u32|s64|f32|f64|f16x2|bf16x2> d|e,a,b,<c|!c>", "pp=ttp"},
        {"set" + order + results + whole_types, "t=ss"},
        {"set.<lo|ls|hi|hs>" + results + ".u<16|32|64>", "t=ss"},
        {"set.<eq|ne>" + results + bit_types, "t=ss"},
        {"set" + float_tests + results + ".f<32|64>", "t=ss"},
        {"set" + float_tests + ".ftz.<u32|s32|f32|f16>.f32", "t=ss"},
        {"set" + float_tests + "<|.ftz>.<u16|s16|u32|s32|f16>.f16", "t=ss"},
        {"set" + float_tests + "<|.ftz>.<u32|s32|f16x2>.f16x2", "t=ss"},
        {"set" + float_tests + ".<u16.bf16|s16.bf16|u32.bf16|s32.bf16|bf16.bf16|bf16.f16>", "t=ss"},
        {"set" + float_tests + ".<u32|s32|bf16x2>.bf16x2", "t=ss"},
        {"set.ge" + combined + "<.u32.s32|.f32.f32|.f16.f16|.u32.f16x2> d,a,b,<c|!c>", "t=ssp"},
        {"selp.<b16|b32|b64|u16|u32|u64|s16|s32|s64|f32|f64>", "t=ttp"},
        {"slct<.b16|.b32|.b64|.u16|.u32|.u64|.s16|.s32|.s64|.f32|.f64>.s32", "t=tts"},
        {"slct<|.ftz><.b16|.b32|.b64|.u16|.u32|.u64|.s16|.s32|.s64|.f32|.f64>.f32", "t=tts"},
    };
}

std::vector<Forms> conversion_forms() {
    return {
        {"cvt" + all_whole_types + all_whole_types, "t=s"},
        // .sat is allowed only where the source has values that the result lacks.
        {"cvt.sat.u<8|16|32|64>.s<8|16|32|64>", "t=s"},
        {"cvt.sat<.u8.u16|.u8.u32|.u8.u64|.u16.u32|.u16.u64|.u32.u64|.s8.s16|.s8.s32|.s8.s64|.s16.s32|.s16.s64|.s32."
         "s64>",
         "t=s"},
        {"cvt.sat<.s8.u8|.s8.u16|.s8.u32|.s8.u64|.s16.u16|.s16.u32|.s16.u64|.s32.u32|.s32.u64|.s64.u64>", "t=s"},
        {"cvt.<u|s><8|16|32>.<u16|s32> d, a", "l=l"},
        {"cvt" + rounded + "<|.sat>.<f16|f32|f64>" + all_whole_types, "t=s"},
        {"cvt" + rounded + ".ftz<|.sat>.f32" + all_whole_types, "t=s"},
        {"cvt" + rounded + ".bf16" + whole_types, "t=s"},
        {"cvt" + to_whole + "<|.sat>" + all_whole_types + ".<f16|f32|f64>", "t=s"},
        {"cvt" + to_whole + ".ftz<|.sat>" + all_whole_types + ".f32", "t=s"},
        {"cvt" + to_whole + whole_types + ".bf16", "t=s"},
        {"cvt<|.rni|.rzi|.rmi|.rpi><|.sat><.f16.f16|.f64.f64>", "t=s"},
        {"cvt<|.rni|.rzi|.rmi|.rpi><|.ftz><|.sat>.f32.f32", "t=s"},
        {"cvt<|.rni|.rzi|.rmi|.rpi>.bf16.bf16", "t=s"},
        {"cvt<|.sat>.f64.f16", "t=s"},
        {"cvt<|.ftz><|.sat><.f32.f16|.f64.f32>", "t=s"},
        {"cvt<|.rn|.rz|.rm|.rp><.f32.bf16|.ftz.f32.bf16|.f64.bf16|.bf16.f16|.f16.bf16>", "t=s"},
        {"cvt" + rounded + "<|.sat>.f16.f64", "t=s"},
        {"cvt" + rounded + "<|.ftz><|.sat><.f16.f32|.f32.f64>", "t=s"},
        {"cvt" + rounded + "<.bf16.f32|.ftz.bf16.f32|.bf16.f64>", "t=s"},
        {"cvt" + rounded + ".ftz.f32.f64 d,y", "t=tt",
         "cvt.f64.f32 y,a; cvt.f64.f32 word,b; mul.rn.f64 y,y,word; abs.f64 y,y; min.f64 y,y,1.0; $"},
        {"cvt.<rn|rz>.relu.<f16|bf16>.f32", "t=s"},
        {"cvt.<rn|rz><|.relu>.<f16x2|bf16x2>.f32", "t=ss"},
        {"mov.<pred|b16|b32|b64|u16|u32|u64|s16|s32|s64|f32|f64>", "t=t"},
        {"mov.b32 d,{a,b}", "t=hh"},
        {"mov.b64 d,{a,b}", "t=uu"},
        {"mov.b64 d,{a,b,c,f}", "t=hhhh"},
        {"mov.b32 {d,e},a", "hh=t"},
        {"mov.b64 {d,e},a", "uu=t"},
        {"mov.b64 <{d,_,e,_}|{_,d,_,e}>,a", "hh=t"},
    };
}

std::vector<Forms> memory_forms() {
    const std::string types = ".<b8|u8|s8|b16|u16|s16|b32|u32|s32|b64|u64|s64>";
    constexpr std::string_view read_back = "$; ld.b64 d,[@]; ld.b64 e,[@+8]", with_cell = "$; ld.b64 e,[@]";
    std::vector<Forms> table = {
        {"ld.const" + types + " d,[in_const+8]", "l=l"},
        {"ld.<u8|s16|b64> d,[to_const]", "l=l"},
        {"ld.global.<u8|s8|u16|s16> d,[in_global+2]", "u=l"},
        {"ld.global.<u8|s8> d,[in_global+3]", "h=l"},
        {"<ldu.global|ld.global.nc>.<s8|u32|b64> d,[y]", "l=l", "ld.param.u64 y,[in]; add.u64 y,y,960; $"},
        {"ld.<weak|volatile|relaxed.cta|relaxed.gpu|acquire.gpu|acquire.sys>.global.s32 d,[in_global]", "l=l"},
        {"ld.global.<ca|cg|cs|lu|cv|L1::evict_last|L2::128B>.s32 d,[in_global]", "l=l"},
        {"st.<weak|volatile|relaxed.gpu|release.cta|release.sys>.global.b32 [in_global],b", "ll=ll", read_back},
        {"st.global.<wb|cg|cs|wt>.b32 [in_global],b", "ll=ll", read_back},
        {"ld.param" + types + " d,[back+8]", "l=ll",
         ".param .align 16 .b8 sent[16]; .param .align 16 .b8 back[16]; st.param.v2.b64 [sent],{a,b};"
         "call.uni (back),swap,(sent); $"},
        {"st.param" + types + " [sent+8],b", "l=ll",
         ".param .align 16 .b8 sent[16]; .param .align 16 .b8 back[16]; st.param.b64 [sent],a; $;"
         "call (back),swap,(sent); ld.param.# d,[back]"},
        {"call<|.uni> (back),swap,(sent)", "ll=ll",
         ".param .align 16 .b8 sent[16]; .param .align 16 .b8 back[16]; st.param.v2.b64 [sent],{a,b}; $;"
         "ld.param.v2.b64 {d,e},[back]"},
        {"isspacep.<global|shared|local|const> d,to_<global|shared|local|const>", "p=l"},
        {"cvta.to.global.u64 y,to_global", "l=l", "$; ld.global.b64 d,[y]"},
        {"cvta.to.shared.u64 y,to_shared", "l=l", "$; cvt.u32.u64 x,y; ld.shared::cta.b64 d,[x]"},
        {"cvta.to.local.u64 y,to_local", "l=l", "$; ld.local.b64 d,[y]"},
        {"cvta.to.const.u64 y,to_const", "l=l", "$; ld.const.b64 d,[y]"},
        {"<membar.cta|membar.gl|membar.sys|fence.sc.gpu|fence.acq_rel.cta> ", "l=ll",
         "st.b64 [to_global],b; $; ld.b64 d,[to_global]"},
        {"<prefetch.global.L2|prefetchu.L1> [to_global]", "l=l", "$; ld.b64 d,[to_global]"},
        {"atom.<relaxed|acquire|release|acq_rel>.<cta|gpu|sys>.add.u32 d,[to_global],b", "tl=tt", with_cell},
        {"cp.async.ca.shared.global [in_shared],[in_global+16],<4|8|16|16,0|16,5|8,8>", "ll=llll",
         "$; cp.async.commit_group; cp.async.wait_group 0; ld.b64 d,[@]; ld.b64 e,[@+8]"},
        {"cp.async.cg.shared.global [in_shared],[in_global+16],<16|16,x>", "ll=llll",
         "rem.u32 x,rank,17; $; cp.async.wait_all; ld.b64 d,[@]; ld.b64 e,[@+8]"},
    };
    for (const std::string place : {"in_global", "in_shared", "in_local", "to_global", "to_shared", "to_local"}) {
        const std::string space = place.starts_with("in") ? "." + place.substr(3) : "", cell = "[" + place + "]";
        const auto add = [&](const char* opcode, const std::string& middle, const char* end, const char* registers,
                             std::string_view context = "$") {
            table.push_back(
                {std::string(opcode).append(space).append(middle).append(cell).append(end), registers, context});
        };
        add("ld", types + " d,", "", "l=l");
        add("ld", ".f<32|64> d,", "", "t=t");
        add("ld", ".v2.<s8|u16|s32|b64> {d,e},", "", "ll=ll");
        add("ld", ".v4.<s8|u16|b32> {x,d,rank,e},", "", "uu=ll");
        add("st", ".<b8|s16|u32|b64> ", ",b", "ll=ll", read_back);
        add("st", ".f<32|64> ", ",b", "ll=tt", read_back);
        add("st", ".v2.<u8|b16|s32|b64> ", ",{c,a}", "ll=lll", read_back);
        add("st", ".v4.<u8|b16|f32> ", ",{f,c,b,a}", "ll=uuuu", read_back);
        if (place.ends_with("local")) continue;
        const std::string reductions =
            ".<add.u32|add.s32|add.u64|add.f32|add.f64|add.noftz.f16|add.noftz.f16x2|add.noftz.bf16|add.noftz.bf16x2|"
            "min.u32|min.s32|min.u64|min.s64|max.u32|max.s32|max.u64|max.s64|inc.u32|dec.u32|"
            "and.b32|and.b64|or.b32|or.b64|xor.b32|xor.b64>";
        add("atom", reductions + " d,", ",b", "tt=tt", "$; ld.b~ e,[@]");
        add("red", reductions + " ", ",b", "t=tt", "$; ld.b~ d,[@]");
        add("atom", ".exch.b<32|64> d,", ",b", "tl=tt", with_cell);
        add("atom", ".cas.b<16|32|64> d,", ",b,c", "tl=ttt", with_cell);
    }
    return table;
}

std::vector<Forms> cooperation_forms() {
    constexpr std::string_view exchange =
        "st.b64 [to_shared],b; $; xor.b32 x,rank,33; mov.u64 y,tile;"
        "mad.wide.u32 y,x,16,y; ld.shared.b64 d,[y]";
    return {
        {"shfl.sync.<up|down|bfly|idx>.b32 d|e,a,b,c,-1", "tp=tnu"},
        {"shfl.sync.<up|down|bfly|idx>.b32 d,a,b,<0|31|0x1000|0x101f|0x1c1f>,-1", "t=tn"},
        {"shfl.sync.idx.b32 d,a,x,31,group", "t=t", "bfind.u32 x,group; $"},
        {"vote.sync.<all|any|uni>.pred d,<a|!a>,<-1|group>", "p=p"},
        {"vote.sync.ballot.b32 d,<a|!a>,<-1|group>", "u=p"},
        {"match.any.sync.b<32|64> d,a,<-1|group>", "u=t", "and.# a,a,0x80000001; $"},
        {"match.any.sync.b64 d,y,-1", "u=t", "shr.b64 y,a,62; shl.b64 y,y,62; $"},
        {"match.all.sync.b<32|64> d|e,a,<-1|group>", "up=tp", "selp.# a,a,5,b; $"},
        {"redux.sync.<add|min|max>.<u|s>32 d,a,<-1|group>", "t=t"},
        {"redux.sync.<and|or|xor>.b32 d,a,<-1|group>", "t=t"},
        {"activemask.b32 d", "t=t"},
        {"@a exit; activemask.b32 d", "u=p"},
        {"<bar|barrier|bar.cta|barrier.cta>.red.popc.u32 d,<0|3,128>,<a|!a>", "u=p"},
        {"<bar|barrier>.red.<and|or>.pred d,1,<a|!a>", "p=p"},
        {"<bar.sync|barrier.sync|barrier.sync.aligned|barrier.cta.sync> <0|15|2,128>", "l=ll", exchange},
        {"bar.sync x,64", "l=ll",
         "st.b64 [to_shared],b; shr.u32 x,rank,6; $; xor.b32 x,rank,33; mov.u64 y,tile; mad.wide.u32 y,x,16,y;"
         "ld.shared.b64 d,[y]"},
        {"bar.warp.sync -1", "l=ll",
         "st.b64 [to_shared],b; $; xor.b32 x,rank,1; mov.u64 y,tile; mad.wide.u32 y,x,16,y; ld.shared.b64 d,[y]"},
        {"mov.u32 d,%<tid|ntid|ctaid|nctaid>.<x|y|z>", "t=t"},
        {"mov.u32 "
         "d,<%laneid|%lanemask_eq|%lanemask_lt|%lanemask_le|%lanemask_gt|%lanemask_ge|%dynamic_smem_size|WARP_SZ>",
         "t=t"},
        {"mov.u32 x,%smid", "p=t", "$; mov.u32 a,%nsmid; setp.lt.u32 d,x,a"},
        {"mov.u32 x,%warpid", "p=t", "$; mov.u32 a,%nwarpid; setp.lt.u32 d,x,a"},
        {"mov.u64 y,<%clock64|%globaltimer>", "p=t", "$; mov.u64 a,y; nanosleep.u32 50; $; setp.ge.u64 d,y,a"},
        {"nanosleep.u32 100", "u=u", "$; mov.b32 d,a"},
        {"@<b|!b> bra over", "u=up", "mov.b32 d,a; $; not.b32 d,a; over: add.u32 d,d,1"},
        {"@<b|!b> <ret|exit>", "u=up", "$; mov.b32 d,a"},
        {"@<b|!b> add.u32 d,d,1", "u=up", "mov.b32 d,a; $"},
        {"brx.idx x,list", "u=u",
         "rem.u32 x,a,3; mov.b32 d,0; list: .branchtargets A,B,C; $; A: add.u32 d,d,1; B: add.u32 d,d,2; C: add.u32 "
         "d,d,4"},
    };
}

}  // namespace

const std::map<std::string, std::vector<Forms>>& instruction_table() {
    static const std::map<std::string, std::vector<Forms>> table = {
        {"integers", integer_forms()},       {"floats", float_forms()},  {"comparisons", comparison_forms()},
        {"conversions", conversion_forms()}, {"memory", memory_forms()}, {"cooperation", cooperation_forms()}};
    return table;
}

}  // namespace gridlens::test
