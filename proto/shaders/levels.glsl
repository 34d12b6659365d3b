// Spinifex levels of detail, for GLSL 3.30, GLSL ES 3.00 and Godot 4. It gives each instance of a
// list from spx_buffer_list_level its share of the pixels, so fades go on between two lists.
//
//     float metre = spxMetreAt(root, scale * diagonal);                         // vertex
//     vec2 share = spxLevelShare(scale * metre, finer, own, shown, ends);
//     if (!spxHasPixel(share, gl_FragCoord.xy)) discard;                        // fragment
#ifndef SPX_LEVELS_INCLUDED
#define SPX_LEVELS_INCLUDED

// Four of spx_eye_t, with zeros for those that are not in use. Define this if they are elsewhere.
#ifndef SPX_EYE_ROW
uniform vec4 spxEyes[8];
#define SPX_EYE_ROW(spx_row) spxEyes[spx_row]
#endif

// The share of the screen's height that a metre takes, for the eye that sees a plant largest.
float spxMetreAt(vec3 spx_root, float spx_size) {
    float spx_metre = 0.0;
    for (int spx_i = 0; spx_i < 4; spx_i++) {
        vec4 spx_eye = SPX_EYE_ROW(2 * spx_i); // position, magnification
        if (spx_eye.w == 0.0) {
            break;
        }
        vec4 spx_sight = SPX_EYE_ROW(2 * spx_i + 1); // axis, reach
        vec3 spx_offset = spx_root - spx_eye.xyz;
        float spx_away = length(spx_offset - spx_sight.xyz * dot(spx_offset, spx_sight.xyz));
        float spx_seen = spx_sight.w == 0.0 ? 1.0 / max(spx_away, 0.01)
                                            : step(spx_away, 1.15 * spx_sight.w + 1.5 * spx_size);
        spx_metre = max(spx_metre, spx_eye.w * spx_seen);
    }
    return spx_metre;
}

float spxRamp(float spx_value, vec2 spx_ramp) {
    return clamp((spx_value - spx_ramp.x) / max(spx_ramp.y - spx_ramp.x, 1e-12), 0.0, 1.0);
}

// The dither's thresholds that a level takes, from x up to y. The ramps are a spx_level_range_t.
// `spx_ends` has 1 if no finer level lists the instance, and 2 if no coarser one does. This level
// then takes their pixels too, so a camera that outruns its lists leaves no holes.
vec2 spxLevelShare(float spx_magnification, vec2 spx_finer, vec2 spx_own, vec2 spx_shown,
                   float spx_ends) {
    int spx_bits = int(spx_ends + 0.5);
    float spx_from = (spx_bits & 1) != 0 ? 0.0 : spxRamp(spx_magnification, spx_finer);
    float spx_to = (spx_bits & 2) != 0 ? 1.0 : spxRamp(spx_magnification, spx_own);
    return spxRamp(spx_magnification, spx_shown) * vec2(spx_from, spx_to);
}

// By interleaved gradient noise.
bool spxHasPixel(vec2 spx_share, vec2 spx_pixel) {
    float spx_threshold = fract(52.9829189 * fract(dot(spx_pixel, vec2(0.06711056, 0.00583715))));
    return spx_threshold >= spx_share.x && spx_threshold < spx_share.y;
}

// What to scale a tuft of grass by: all over (x), and across besides (y). Grass thins as smoothly
// as the levels of its bins do in steps, and what is left spreads to cover for it.
vec2 spxGrassScale(float spx_rank, float spx_metre) {
    float spx_share = max(1600.0 * spx_metre * spx_metre, 1e-6);
    float spx_kept = 1.0 - smoothstep(0.8, 1.0, spx_rank / spx_share);
    return vec2(spx_kept * smoothstep(1.0, 1.4, 160.0 * spx_metre),
                clamp(pow(spx_share, -0.25), 1.0, 2.0));
}

#endif
