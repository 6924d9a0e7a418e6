// Paints the resolved codes. The shapes are those of cell_marks() in app/picture/drawing.cpp.
uniform usampler2D codes;
uniform sampler2D pixel_bands;  // for each pixel of the viewport, across in row 0 and down in row 1: band, centre, half
uniform sampler2D looks;        // by code; the rows are fill, mark, plain and shape
uniform vec2 corner;            // of the viewport, in the framebuffer
uniform float density;          // framebuffer pixels to a pixel of the picture

out vec4 colour;

// Signed distance to a rounded box.
float box(vec2 p, vec2 reach, float radius) {
    vec2 q = abs(p) - reach + radius;
    return length(max(q, 0.0)) + min(max(q.x, q.y), 0.0) - radius;
}

float inside(float gap) { return clamp(0.5 - gap * density, 0.0, 1.0); }

float mark_at(uint shape, vec2 p, vec2 reach, float size, float edge) {
    float line = max(1.0, size / SIDE_IN_LINES);
    if (shape == HATCHED) {
        float along = (p.x / reach.x + p.y / reach.y) * 1.5;
        return abs(along) > 2.5 ? 0.0 : inside(abs(along - round(along)) * size * 0.2357 - line / 2.0);
    }
    if (shape == DASHED) {
        vec2 q = abs(p) / reach;
        float along = min(q.x, q.y);
        return along < 0.22 || along > 0.56 ? inside(-box(p, reach, 0.0) - line) : 0.0;
    }
    if (shape == OUTLINED) return inside(-edge - line);
    if (shape == RINGED) return inside(abs(box(p, reach - line * RING_INSET, size * CORNER_RADIUS / 2.0)) - line / 2.0);
    return inside(length(p - vec2(1.0, -1.0) * (reach - size * DOT_INSET)) - size * DOT_RADIUS);
}

void main() {
    vec2 pixel = vec2(gl_FragCoord.x - corner.x, corner.y - gl_FragCoord.y) / density;
    vec3 column = texelFetch(pixel_bands, ivec2(pixel.x, 0), 0).xyz, row = texelFetch(pixel_bands, ivec2(pixel.y, 1), 0).xyz;
    if (column.x < 0.0 || row.x < 0.0) discard;
    int code = int(texelFetch(codes, ivec2(column.x, row.x), 0).x);
    vec2 p = pixel - vec2(column.y, row.y), reach = vec2(column.z, row.z);
    float size = 2.0 * min(reach.x, reach.y);
    bool plain = size < SMALLEST_SHAPE;
    colour = texelFetch(looks, ivec2(code, plain ? 2 : 0), 0);
    if (plain) return;

    uint shape = uint(texelFetch(looks, ivec2(code, 3), 0).x * 255.0 + 0.5);
    float edge = box(p, reach, shape == DASHED ? 0.0 : size * (shape == ROUND ? ROUND_RADIUS : CORNER_RADIUS));
    if (shape == OCTAGON) edge = max(edge, (abs(p.x) + abs(p.y) - reach.x - reach.y + size * OCTAGON_CUT) * 0.7071);
    vec4 mark = texelFetch(looks, ivec2(code, 1), 0);
    colour = vec4(mix(colour.rgb, mark.rgb, mark.a * mark_at(shape, p, reach, size, edge)), colour.a * inside(edge));
}
