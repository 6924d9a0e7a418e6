#include <gmock/gmock.h>

#include "gpu/base/error.h"
#include "gpu/ptx/names.h"
#include "tests/support/kernels.h"

namespace gridlens::ptx {
namespace {

using testing::ElementsAre;

constexpr std::string_view source = R"(#include <cuda_fp16.h>
struct Base { short b; };
class Point : public Base { public: float x; int m[2][2]; union { char c; double d; }; unsigned f : 3, g : 2; };
enum Sign : signed char { Minus = -1, Plus = 1 };
struct Empty {};
typedef float Row[8];
namespace math {
__device__ int count;
template <class T, int N> __global__ void scale(T* __restrict__ v, T f) { v[threadIdx.x] *= f * N + count; }
template __global__ void scale<float, 4>(float*, float);
}
__constant__ float weights[2][3];
__device__ __forceinline__ int twice(int v) { int sum = v + v; return sum; }
__device__ void set(int& r) { r = 1; }
extern "C" __global__ void types(const float3* a, __half* h, Point* p, int, bool flag, size_t n, Sign s, Row* rows,
                                 void* raw, Empty, const int* const* table) { p->x = 1; }
__global__ void locals(int* c, int n) {
    __shared__ float tile[4][8];
    extern __shared__ int rest[];
    const float half = -0.5f;
    int pair[2];
    set(pair[n]);
    for (int k = 0; k < n; ++k) c[k] = twice(k) + tile[k][k] + rest[k] + weights[k][k] * half;
}
__global__ void halve(int* c, int n) { while (n > 1) c[n /= 2] = 0; }
)";

const SourceFunction& function_named(std::string_view name) {
    for (const auto& [ptx_name, function] : test::program(source)->debug.functions) {
        if (function.name == name) return function;
    }
    throw std::runtime_error("no function " + std::string(name));
}

const SourceVariable& variable_of(std::string_view function, std::string_view name) {
    for (const SourceVariable& variable : function_named(function).variables) {
        if (variable.name == name) return variable;
    }
    throw std::runtime_error("no variable " + std::string(name));
}

TEST(DebugInfo, ListsEveryKernelParameterInOrder) {
    std::vector<std::string> parameters;
    for (const SourceVariable& variable : function_named("types").variables) {
        if (variable.is_parameter) parameters.push_back(variable.type.name + " " + variable.name);
    }
    EXPECT_THAT(parameters, ElementsAre("float3* a", "__half* h", "Point* p", "int ", "bool flag", "size_t n", "Sign s",
                                        "float (*)[8] rows", "void* raw", "Empty ", "int** table"));
}

TEST(DebugInfo, FlattensTypes) {
    using enum ScalarKind;
    EXPECT_EQ(variable_of("types", "a").pointee,
              (ValueType{"float3", 12, {{Float, 4, 0, ".x"}, {Float, 4, 4, ".y"}, {Float, 4, 8, ".z"}}}));
    EXPECT_EQ(variable_of("types", "h").pointee, scalar_type("__half", Float, 2));
    EXPECT_EQ(variable_of("types", "p").pointee, (ValueType{"Point",
                                                            40,
                                                            {{Signed, 2, 0, ".b"},
                                                             {Float, 4, 4, ".x"},
                                                             {Signed, 4, 8, ".m[0][0]"},
                                                             {Signed, 4, 12, ".m[0][1]"},
                                                             {Signed, 4, 16, ".m[1][0]"},
                                                             {Signed, 4, 20, ".m[1][1]"},
                                                             {Float, 8, 24, ".d"},
                                                             {Unsigned, 4, 32, ".(bit-fields)"}}}));
    EXPECT_EQ(variable_of("types", "flag").type, scalar_type("bool", Bool, 1));
    EXPECT_EQ(variable_of("types", "n").type, scalar_type("size_t", Unsigned, 8));
    EXPECT_EQ(variable_of("types", "s").type, scalar_type("Sign", Signed, 1));
    EXPECT_EQ(variable_of("types", "rows").pointee, scalar_type("float", Float, 4));
    EXPECT_THAT(variable_of("types", "rows").pointee_extents, ElementsAre(8));
    EXPECT_EQ(variable_of("types", "raw").pointee, (ValueType{"void"}));
    EXPECT_TRUE(variable_of("set", "r").pointee.has_value());
}

TEST(DebugInfo, NamesCarryNamespacesAndTemplateArguments) {
    EXPECT_EQ(function_named("math::scale<float, 4>").line, 9U);
    EXPECT_EQ(source_name("_ZN12_GLOBAL__N_11kEPi"), "k");
    EXPECT_EQ(source_name("_ZN33_INTERNAL_2e8da246_4_a_cu_counter9atomicAddEPii"), "atomicAdd");
    EXPECT_EQ(source_name("_Z1fIjEjT_"), "f<unsigned int>");
    EXPECT_EQ(source_name("_ZNK1VltES_"), "V::operator<");
    EXPECT_EQ(source_name("_ZZ1kPiE4tile"), "tile");
    EXPECT_EQ(source_name("i"), "i");
}

TEST(DebugInfo, FindsStatics) {
    std::map<std::string, std::vector<u64>> extents;
    for (const auto& [ptx_name, variable] : test::program(source)->debug.statics)
        extents[variable.name] = variable.extents;
    EXPECT_EQ(extents, (std::map<std::string, std::vector<u64>>{
                           {"math::count", {}}, {"weights", {2, 3}}, {"tile", {4, 8}}, {"rest", {0}}}));
}

TEST(DebugInfo, SaysWhereVariablesLive) {
    const SourceVariable& counter = variable_of("locals", "k");
    EXPECT_EQ(counter.line, 23U);
    EXPECT_THAT(counter.scope_begin, testing::StartsWith("$L__"));
    EXPECT_GT(counter.homes.size(), 1U);
    for (const Home& home : counter.homes) {
        EXPECT_EQ(home.kind, Home::Kind::Register);
        EXPECT_THAT(home.name, testing::MatchesRegex("%r[0-9]+"));
        EXPECT_THAT(home.begin, testing::StartsWith("$L__"));
    }
    EXPECT_THAT(variable_of("locals", "pair").homes.at(0).name, testing::StartsWith("__local_depot"));
    EXPECT_EQ(variable_of("locals", "half").homes.at(0).kind, Home::Kind::Constant);
    EXPECT_EQ(variable_of("locals", "half").homes.at(0).offset, 0xbf000000);
}

TEST(DebugInfo, AChangedParameterStartsInARegisterWithoutARange) {
    const std::vector<Home>& homes = variable_of("halve", "n").homes;
    EXPECT_EQ(homes.at(0).begin, "");
    EXPECT_NE(homes.at(1).begin, "");
}

TEST(DebugInfo, AnInlinedFunctionsVariablesAreScopedLocalsOfItsCaller) {
    for (const char* name : {"v", "sum"}) {
        const SourceVariable& variable = variable_of("locals", name);
        EXPECT_FALSE(variable.is_parameter);
        EXPECT_EQ(variable.line, 13U);
        EXPECT_EQ(variable.type.name, "int");
        EXPECT_NE(variable.scope_begin, variable_of("locals", "k").scope_begin);
    }
}

TEST(DebugInfo, IsEmptyWithoutDwarf) { EXPECT_TRUE(read_debug_info({}).functions.empty()); }

TEST(DebugInfo, RefusesTruncatedSections) {
    for (const char* name : {".debug_info", ".debug_abbrev", ".debug_loc"}) {
        Module module = test::program(source)->module;
        for (std::vector<u8>& bytes = module.sections.at(name).bytes; bytes.size() > 13;) {
            bytes.resize(bytes.size() - 13);
            EXPECT_THROW(read_debug_info(module), Unsupported) << name << " " << bytes.size();
        }
    }
}

TEST(DebugInfo, ReadsOrRefusesDamagedBytes) {
    Module module = test::program(source)->module;
    int refused = 0;
    for (u64 round = 0; round < 2000; ++round) {
        std::vector<u8>& bytes = module.sections.at(round % 4 == 0 ? ".debug_abbrev" : ".debug_info").bytes;
        u8& byte = bytes[mix(round) % bytes.size()];
        const u8 original = std::exchange(byte, static_cast<u8>(mix(~round)));
        try {
            read_debug_info(module);
        } catch (const Unsupported&) {
            ++refused;
        }
        byte = original;
    }
    EXPECT_GT(refused, 100);
}

}  // namespace
}  // namespace gridlens::ptx
