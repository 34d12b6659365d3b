// Spinifex wind, model 1, for HLSL, shader model 4 and later. proto/wind.md explains it.
// Include it, and in a vertex shader:
//
//     SpxAir air = spxWindAtPlant(root.xz, height);
//     float3 position = root + spxBend(offset, windColor, height, phase, air);
//
// Positions count from the origin that the uniforms were worked out for. They are in Spinifex's
// axes: metres, right-handed, Y up. Convert on the way in and out if your engine's differ.

#ifndef SPX_WIND_EVENTS
#define SPX_WIND_EVENTS 64
#endif

// Define SPX_WIND_OWN_UNIFORMS to declare these three yourself.
#ifndef SPX_WIND_OWN_UNIFORMS
cbuffer SpxWind {
    float4 spxWind[3 + 3 * SPX_WIND_EVENTS];
};
Texture2D spxGusts;           // not sRGB, first row at v = 0
SamplerState spxGustsSampler; // bilinear, repeating
#endif

struct SpxAir {
    float3 velocity; // m/s
    float dust;      // 0 to 1
    float ripple;    // the finest gusts alone, about 0
};

// A quarter turn about +Y.
float2 spxLeft(float2 v) {
    return float2(v.y, -v.x);
}

// The gusts along, across and up, and the fine layer's along.
float4 spxGustsAt(float2 place, float4 shift) {
    float2 broadAt = (24.0 * place + 7.0 * spxLeft(place)) / (25.0 * 1024.0) + shift.xy;
    float2 fineAt = (20.0 * place - 21.0 * spxLeft(place)) / (29.0 * 128.0) + shift.zw;
    float3 broad = (255.0 * spxGusts.SampleLevel(spxGustsSampler, broadAt, 0.0).rgb - 127.5) / 36.0;
    float3 fine = (255.0 * spxGusts.SampleLevel(spxGustsSampler, fineAt, 0.0).rgb - 127.5) / 36.0;
    float3 n = (broad + 0.6 * fine) * 0.85749293;
    return float4(n.x + 0.12 * (n.x * n.x - 1.0), n.y, n.z, fine.x);
}

float3 spxFlow(float2 mean, float gustiness, float4 gusts, float profile) {
    float spread = gustiness / 3.0 * sqrt(profile);
    float2 level = (profile + spread * gusts.x) * mean + 0.75 * spread * gusts.y * spxLeft(mean);
    return float3(level.x, 0.5 * spread * gusts.z * length(mean), level.y);
}

// The air `height` metres above the ground at `place`, which is (x, z).
SpxAir spxWindAt(float2 place, float height) {
    float h = max(height, 0.0);
    float profile = max(log(1.0 + min(h, 300.0) / 0.05) / log(201.0), 0.0);
    float2 mean = spxWind[0].xy;
    float gustiness = spxWind[0].z;
    float4 gusts = spxGustsAt(place, spxWind[1]);
    float gustSpeed = length(mean) * (1.0 + gustiness / 3.0 * gusts.x);

    SpxAir air;
    air.velocity = spxFlow(mean, gustiness, gusts, profile);
    air.dust = 0.4 * smoothstep(8.0, 28.0, gustSpeed) / (1.0 + h / 20.0);
    air.ripple = gustiness * gusts.w;

    int storms = int(spxWind[2].x);
    int count = min(int(spxWind[2].y), SPX_WIND_EVENTS);
    for (int i = 0; i < count; i++) {
        float4 shape = spxWind[3 + 3 * i]; // where, radius, height
        float4 force = spxWind[4 + 3 * i]; // direction, strength, dust
        float4 extra = spxWind[5 + 3 * i];
        float weight = smoothstep(0.0, 1.0, 2.0 - 2.0 * h / shape.w);
        if (i < storms) {
            gusts = spxGustsAt(place, extra);
            float behind = (shape.x - dot(place, force.xy)) / shape.z;
            weight *= smoothstep(0.0, 1.0, behind + 0.125 * gusts.y);
            float speed = weight * force.z;
            air.velocity += spxFlow(speed * force.xy, 0.5, gusts, profile);
            air.ripple = lerp(air.ripple, 0.5 * gusts.w, speed / (speed + 5.0));
            weight *= clamp(0.9 + 0.07 * gusts.x, 0.0, 1.0);
        } else {
            float2 q = (place - shape.xy) / shape.z;
            float inside = max(1.0 - dot(q, q), 0.0);
            weight *= inside * inside;
            float2 level = extra.x * force.xy + 3.4938562 * (extra.y * q + extra.z * spxLeft(q));
            air.velocity += weight * force.z * float3(level.x, extra.w * h / (h + 1.0), level.y);
        }
        air.dust += (1.0 - air.dust) * weight * force.w;
    }
    return air;
}

// One sample serves a whole plant, of this height with its scale applied.
SpxAir spxWindAtPlant(float2 root, float height) {
    return spxWindAt(root, max(height * 2.0 / 3.0, 0.5));
}

// A whole number of cycles fits in the 256 s after which the time wraps.
float spxWave(float hertz, float turns) {
    float cycles = floor(256.0 * hertz + 0.5);
    return sin(6.2831853 * frac(cycles * spxWind[0].w / 256.0 + turns));
}

// Where a vertex goes. `offset` is from the root, once scaled and turned; `color` is its wind
// colour; `phase` is the instance's, in turns.
float3 spxBend(float3 offset, float3 color, float height, float phase, SpxAir air) {
    float2 wind = air.velocity.xz;
    float hertz = 2.1 / sqrt(height + 0.5);
    float part = phase + 0.618 * floor(255.0 * color.g + 0.5);

    // It leans downwind and sways about that, so `along` stays above 0.
    float along = 1.0 + 0.3 * spxWave(hertz, phase) + 0.15 * spxWave(1.6 * hertz, part) +
                  clamp(0.7 * air.ripple / (1.0 + height * height), -0.5, 1.0);
    float across = 0.12 * spxWave(0.8 * hertz, 2.0 * phase) +
                   0.1 * spxWave(1.3 * hertz, 2.0 * part);
    float2 load = along * wind + across * spxLeft(wind);
    float stiffness = min(7.0 + 2.2 * height, 20.0);
    float2 lean = load / sqrt(dot(load, load) + stiffness * stiffness);

    float give = color.b * clamp(offset.y / height, 0.0, 1.0);
    float reach = give * offset.y * 2.2 / (1.0 + height / 2.0);
    float3 moved = offset + float3(lean.x, 0.0, lean.y) * reach;

    // Leaves and twigs flutter.
    float leaf = phase + dot(offset, float3(1.7, 0.2, 1.3));
    float3 flutter =
        float3(spxWave(4.5, leaf), spxWave(6.25, 1.3 * leaf), spxWave(5.25, 0.7 * leaf));
    moved += flutter * 0.1 * give * length(lean) * min(height, 1.0);

    // Nothing stretches.
    moved *= length(offset) / max(length(moved), 1e-6);

    // Cloth streams out, and waves run to its free edge.
    float2 fly = wind / sqrt(dot(wind, wind) + 36.0);
    float flap = 0.35 * spxWave(2.0, part - 1.5 * color.r);
    float2 level = fly + flap * spxLeft(fly);
    float slack = color.r * 0.15 * min(height, 4.0);
    return moved + float3(level.x, 0.5 * flap * length(fly), level.y) * slack;
}
