// NVTX marks ranges of time for a profiler. No profiler listens, so each function does nothing.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define NVTX_VERSION 3
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))
#define NVTX_NO_PUSH_POP_TRACKING (-2)

typedef uint64_t nvtxRangeId_t;
typedef struct nvtxDomain* nvtxDomainHandle_t;
typedef struct nvtxString* nvtxStringHandle_t;

typedef enum { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB } nvtxColorType_t;
typedef enum {
    NVTX_MESSAGE_UNKNOWN,
    NVTX_MESSAGE_TYPE_ASCII,
    NVTX_MESSAGE_TYPE_UNICODE,
    NVTX_MESSAGE_TYPE_REGISTERED
} nvtxMessageType_t;
typedef enum {
    NVTX_PAYLOAD_UNKNOWN,
    NVTX_PAYLOAD_TYPE_UNSIGNED_INT64,
    NVTX_PAYLOAD_TYPE_INT64,
    NVTX_PAYLOAD_TYPE_DOUBLE,
    NVTX_PAYLOAD_TYPE_UNSIGNED_INT32,
    NVTX_PAYLOAD_TYPE_INT32,
    NVTX_PAYLOAD_TYPE_FLOAT
} nvtxPayloadType_t;

typedef struct {
    uint16_t version, size;
    uint32_t category;
    int32_t colorType;
    uint32_t color;
    int32_t payloadType, reserved0;
    union {
        uint64_t ullValue;
        int64_t llValue;
        double dValue;
        uint32_t uiValue;
        int32_t iValue;
        float fValue;
    } payload;
    int32_t messageType;
    union {
        const char* ascii;
        const wchar_t* unicode;
        nvtxStringHandle_t registered;
    } message;
} nvtxEventAttributes_t;

// C has no parameters without names.
#define GRIDLENS_NVTX(type, name, parameters) \
    static inline type name parameters { return (type)0; }
// clang-format off
GRIDLENS_NVTX(void, nvtxInitialize, (const void* reserved))
GRIDLENS_NVTX(void, nvtxMarkA, (const char* text))
GRIDLENS_NVTX(void, nvtxMarkW, (const wchar_t* text))
GRIDLENS_NVTX(void, nvtxMarkEx, (const nvtxEventAttributes_t* event))
GRIDLENS_NVTX(int, nvtxRangePushA, (const char* text))
GRIDLENS_NVTX(int, nvtxRangePushW, (const wchar_t* text))
GRIDLENS_NVTX(int, nvtxRangePushEx, (const nvtxEventAttributes_t* event))
GRIDLENS_NVTX(int, nvtxRangePop, (void))
GRIDLENS_NVTX(nvtxRangeId_t, nvtxRangeStartA, (const char* text))
GRIDLENS_NVTX(nvtxRangeId_t, nvtxRangeStartW, (const wchar_t* text))
GRIDLENS_NVTX(nvtxRangeId_t, nvtxRangeStartEx, (const nvtxEventAttributes_t* event))
GRIDLENS_NVTX(void, nvtxRangeEnd, (nvtxRangeId_t range))
GRIDLENS_NVTX(void, nvtxNameCategoryA, (uint32_t category, const char* name))
GRIDLENS_NVTX(void, nvtxNameOsThreadA, (uint32_t thread, const char* name))
GRIDLENS_NVTX(void, nvtxNameCudaDeviceA, (int device, const char* name))
GRIDLENS_NVTX(void, nvtxNameCudaStreamA, (const void* stream, const char* name))
GRIDLENS_NVTX(void, nvtxNameCudaEventA, (const void* event, const char* name))
GRIDLENS_NVTX(nvtxDomainHandle_t, nvtxDomainCreateA, (const char* name))
GRIDLENS_NVTX(void, nvtxDomainDestroy, (nvtxDomainHandle_t domain))
GRIDLENS_NVTX(nvtxStringHandle_t, nvtxDomainRegisterStringA, (nvtxDomainHandle_t domain, const char* text))
GRIDLENS_NVTX(void, nvtxDomainNameCategoryA, (nvtxDomainHandle_t domain, uint32_t category, const char* name))
GRIDLENS_NVTX(void, nvtxDomainMarkEx, (nvtxDomainHandle_t domain, const nvtxEventAttributes_t* event))
GRIDLENS_NVTX(int, nvtxDomainRangePushEx, (nvtxDomainHandle_t domain, const nvtxEventAttributes_t* event))
GRIDLENS_NVTX(int, nvtxDomainRangePop, (nvtxDomainHandle_t domain))
GRIDLENS_NVTX(nvtxRangeId_t, nvtxDomainRangeStartEx, (nvtxDomainHandle_t domain, const nvtxEventAttributes_t* event))
GRIDLENS_NVTX(void, nvtxDomainRangeEnd, (nvtxDomainHandle_t domain, nvtxRangeId_t range))
// clang-format on
#undef GRIDLENS_NVTX

#define nvtxMark nvtxMarkA
#define nvtxRangePush nvtxRangePushA
#define nvtxRangeStart nvtxRangeStartA
#define nvtxNameCategory nvtxNameCategoryA
#define nvtxNameOsThread nvtxNameOsThreadA
#define nvtxNameCudaDevice nvtxNameCudaDeviceA
#define nvtxNameCudaStream nvtxNameCudaStreamA
#define nvtxNameCudaEvent nvtxNameCudaEventA
#define nvtxDomainCreate nvtxDomainCreateA
#define nvtxDomainRegisterString nvtxDomainRegisterStringA
