// A scene's [host] table: the calls that the host makes around the launches, and the kinds of memory that it uses.
// Sliders and switches decide which calls are made; app/run/host_calls.h works that out.
#pragma once

#include "app/scene/scene.h"
#include "app/scene/toml/reader.h"

namespace gridlens::scene {

struct HostStep {
    enum class Kind : u8 {
        ToDevice,
        ToHost,
        Prefetch,
        PrefetchToHost,
        Read,
        Write,  ///< the last that is about a buffer
        Launch,
        Work,
        Sync,
        SyncStream,
        SyncEvent,
        Record,
        WaitEvent,
        Repeat,
    };
    Kind kind = Kind::Sync;
    std::size_t buffer = 0;
    std::optional<Expression> number;  ///< of the launch, stream or event; the microseconds of work; the repeats
    std::optional<Expression> condition, stream, first, count;
    std::string name;  ///< of a loop's counter, or of the host's work
    std::vector<HostStep> body;
    std::string place;
};

struct HostScript {
    std::map<std::size_t, Expression> pinned, managed;  ///< by buffer: the condition under which it is of that kind
    std::optional<Expression> non_blocking;
    std::optional<std::vector<HostStep>> calls;  ///< none for those of a plain program
    std::string place;
};

/// The [host] table of a scene that has its sliders, switches and buffers; null if there is none.
std::shared_ptr<const HostScript> read_host(const Field& root, const Scene& scene);

}  // namespace gridlens::scene
