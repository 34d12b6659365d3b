// Gives a spatial shader the wind, trampling, fades between levels of detail, and each plant's tint:
//
//     #include "res://addons/spinifex/shaders/spinifex.gdshaderinc"
//
//     void vertex() {
//         SPINIFEX_VERTEX;
//     }
//
//     void fragment() {
//         SPINIFEX_FRAGMENT;
//         ALBEDO = my_color * spinifex_tint;
//     }
//
// Use it in a SpinifexLook, or on a mesh of your own after Spinifex3D.add_wind(). It takes VERTEX in
// the model's space, so leave out world_vertex_coords.
#ifndef SPX_SPINIFEX_INCLUDED
#define SPX_SPINIFEX_INCLUDED

#include "frame.gdshaderinc"

group_uniforms set_by_spinifex;
uniform float spx_height = 1.0;
uniform float spx_diagonal = 1.0;
uniform float spx_flexibility = 0.5; // if it is negative, COLOR holds wind colours
uniform float spx_tint_strength = 1.0;
uniform bool spx_is_grass = false;
uniform bool spx_lives = true;

// An instance of a list has its own vigour and phase, and is drawn between these sizes on screen.
uniform bool spx_is_listed = false;
uniform vec2 spx_vigour_and_phase = vec2(0.7, -1.0); // a negative phase is taken from its place
uniform vec2 spx_finer;
uniform vec2 spx_own;
uniform vec2 spx_shown;
uniform vec2 spx_shadow_finer;
uniform vec2 spx_shadow_own;
uniform vec2 spx_shadow_shown;
group_uniforms;

// What to multiply ALBEDO by.
varying vec3 spinifex_tint;
varying flat vec2 spx_pixel_share;

// One instance, in the level's space.
struct SpxPlant {
	vec3 root;
	mat3 basis;
	vec3 stretch; // of the model, for grass that is thinned
	float height;
	float vigour;
	float phase;
	float magnification;
	vec2 share;
};

SpxPlant spx_find_plant(mat4 spx_model, vec4 spx_custom, bool spx_is_shadow) {
	mat4 spx_placed = spinifex_to_level() * spx_model;
	float spx_scale = length(spx_placed[1].xyz);
	SpxPlant spx_plant = SpxPlant(spx_placed[3].xyz, mat3(spx_placed), vec3(1.0),
			spx_height * spx_scale, spx_custom.x, spx_custom.y, 1.0, vec2(0.0, 1.0));
	if (!spx_is_listed) {
		float spx_by_place = fract(dot(spx_plant.root.xz, vec2(0.137, 0.291)));
		spx_plant.vigour = spx_vigour_and_phase.x;
		spx_plant.phase = spx_vigour_and_phase.y < 0.0 ? spx_by_place : spx_vigour_and_phase.y;
		return spx_plant;
	}
	float spx_metre = spxMetreAt(spx_plant.root, spx_scale * spx_diagonal);
	spx_plant.magnification = spx_scale * spx_metre;
	spx_plant.share = spx_is_shadow
			? spxLevelShare(spx_plant.magnification, spx_shadow_finer, spx_shadow_own, spx_shadow_shown, spx_custom.w)
			: spxLevelShare(spx_plant.magnification, spx_finer, spx_own, spx_shown, spx_custom.w);
	if (spx_is_grass) {
		vec2 spx_grass = spxGrassScale(spx_custom.z, spx_metre);
		spx_plant.stretch = spx_grass.x * vec3(spx_grass.y, 1.0, spx_grass.y);
	}
	return spx_plant;
}

bool spx_shows(SpxPlant spx_plant) {
	return spx_plant.share.x < spx_plant.share.y && spx_plant.stretch.y > 0.0;
}

// A linear factor as one for ALBEDO, which Compatibility takes as sRGB.
vec3 spx_for_albedo(vec3 spx_factor) {
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	return pow(spx_factor, vec3(1.0 / 2.2));
#else
	return spx_factor;
#endif
}

// Weak plants are dry and pale, and all are darker near the ground. What is trampled is dark too,
// and no ripple runs through it. What is burnt is charred, whatever the strength.
vec3 spx_find_tint(SpxPlant spx_plant, float spx_rise, vec3 spx_color, SpxAir spx_air, vec2 spx_push) {
	float spx_girth = spx_plant.stretch.x / spx_plant.stretch.y;
	vec3 spx_health = mix(vec3(1.38, 1.12, 0.8), vec3(0.86, 0.98, 0.94), spx_plant.vigour);
	vec3 spx_tint = spx_lives ? spx_health * mix(0.5 * spx_girth, 1.05, sqrt(spx_rise)) : vec3(1.0);
	spx_tint *= 1.0 + 0.28 * (fract(7.0 * spx_plant.phase) - 0.5) / spx_girth;
	float spx_trodden = 1.0 - min(2.0 * spx_color.b, 0.65);
	spx_tint *= mix(spxSheen(spx_color, spx_plant.height, spx_air), spx_trodden, length(spx_push));
	spx_tint = mix(vec3(1.0), spx_tint, spx_tint_strength);
	return spx_for_albedo(spx_plant.vigour > 0.0 ? spx_tint : vec3(0.1, 0.07, 0.07));
}

// Moves a vertex, and gives its tint. One that is not drawn goes to the root, and so has no area.
vec3 spx_move_vertex(SpxPlant spx_plant, vec3 spx_painted, inout vec3 spx_vertex) {
	if (!spx_shows(spx_plant)) {
		spx_vertex = vec3(0.0);
		return vec3(1.0);
	}
	float spx_rise = clamp(spx_vertex.y / spx_height, 0.0, 1.0);
	vec3 spx_color = spx_flexibility < 0.0 ? spx_painted : vec3(0.0, 0.0, spx_flexibility * spx_rise);
	SpxAir spx_air = spxWindAtPlant(spx_plant.root.xz, spx_plant.height);
	vec2 spx_push = spxPushAt(spx_plant.root, spx_plant.height);
	vec3 spx_still = spx_plant.basis * (spx_vertex * spx_plant.stretch);
	vec3 spx_bent = spxBend(spx_still, spx_color, spx_plant.height, spx_plant.phase, spx_air);
	spx_vertex = inverse(spx_plant.basis) * spxTrample(spx_still, spx_bent, spx_color, spx_push);
	return spx_find_tint(spx_plant, spx_rise, spx_color, spx_air, spx_push);
}

#define SPINIFEX_VERTEX \
	SpxPlant spx_this_plant = spx_find_plant(MODEL_MATRIX, INSTANCE_CUSTOM, IN_SHADOW_PASS); \
	spinifex_tint = spx_move_vertex(spx_this_plant, COLOR.rgb, VERTEX); \
	spx_pixel_share = spx_this_plant.share

#define SPINIFEX_FRAGMENT \
	if (!spxHasPixel(spx_pixel_share, FRAGCOORD.xy)) discard

#endif
