// Messages as they cross from the Worker to the front end. app/web/messages.ts and app/web/paint.ts read them.
#pragma once

#include "app/page/bundle.h"
#include "app/viewer/messages.h"

namespace gridlens::viewer {

/// The marks of all a reply's pictures are one list of 32-bit words, which is much shorter than JSON. Each mark is its
/// kind and then its fields. Lengths are floats, and a colour has the bytes red, green, blue and alpha in that order.
enum class MarkKind : u8 {
    Batch,   ///< fill, stroke, radius, line, crisp; the number of rectangles, and those; the number of lines, and each
    Text,    ///< its number among the reply's texts, font, colour, size, x, y, and the width that it was laid out with
    Pixels,  ///< a rectangle, its width and height in device pixels, and their colours
    Clip,    ///< a rectangle
    Unclip,
};

struct EncodedReply {
    std::string json;
    std::vector<u32> marks;
};

/// Sizes are kept within what can be laid out. Throws BadInput.
Request parse_request(std::string_view json);
EncodedReply encode_reply(const Reply& reply, const Screen& screen);
/// What never changes: the page's scenes, the glossary and the keys.
std::string catalogue_json(const page::Bundle& bundle);

}  // namespace gridlens::viewer
