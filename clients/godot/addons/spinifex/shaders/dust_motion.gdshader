// Dust that blows with the wind around its emitter, which is on the ground. Each particle is as
// thick as the dust where it is. One in three is a cloud, and the rest are streaks of grit.
shader_type particles;

#include "frame.gdshaderinc"

const float REACH = 30.0;

float random(inout uint seed) {
	seed = (seed ^ (seed >> 15u)) * 2246822507u + 374761393u;
	return float((seed ^ (seed >> 13u)) & 65535u) / 65535.0;
}

// CUSTOM has its age in lifetimes, the height of the ground, its width and its length.
void start() {
	uint seed = NUMBER * 2654435761u + RANDOM_SEED;
	vec3 ground = EMISSION_TRANSFORM[3].xyz;
	vec3 offset = vec3(2.0 * random(seed) - 1.0, 0.2 * pow(random(seed), 2.0), 2.0 * random(seed) - 1.0);
	vec3 upwind = -0.4 * LIFETIME * spinifex_wind(ground, 2.0).xyz;
	float size = 0.5 + random(seed);
	TRANSFORM = mat4(1.0);
	TRANSFORM[3].xyz = ground + REACH * offset + vec3(upwind.x, 0.5, upwind.z);
	CUSTOM = vec4(0.0, ground.y, size * (INDEX % 3u == 0u ? vec2(4.0, 7.0) : vec2(0.05, 1.2)));
	COLOR = vec4(0.0);
}

// COLOR has the way that it blows, and its opacity.
void process() {
	vec4 air = spinifex_wind(TRANSFORM[3].xyz, TRANSFORM[3].y - CUSTOM.y);
	CUSTOM.x += DELTA / LIFETIME;
	VELOCITY = air.xyz;
	float opacity = air.w * sin(PI * min(CUSTOM.x, 1.0)) * (INDEX % 3u == 0u ? 0.3 : 0.8);
	COLOR = vec4(0.5 + 0.5 * air.xyz / max(length(air.xyz), 0.001), opacity);
}
