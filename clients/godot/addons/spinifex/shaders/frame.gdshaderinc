// What a Spinifex3D tells its shaders each frame: the wind, the pushers, the cameras, and its own
// transform. air.gd lays the rows out. A material that has not been given them is in a dead calm.
#ifndef SPX_FRAME_INCLUDED
#define SPX_FRAME_INCLUDED

group_uniforms set_by_spinifex;
uniform highp sampler2D spx_frame : hint_default_transparent, filter_nearest, repeat_disable;
uniform highp sampler2D spxGusts : filter_linear, repeat_enable;
uniform highp sampler2D spxTrail : filter_linear, repeat_enable;
group_uniforms;

vec4 spx_frame_row(int spx_row) {
	return texelFetch(spx_frame, ivec2(min(spx_row, textureSize(spx_frame, 0).x - 1), 0), 0);
}

#define SPX_WIND_OWN_UNIFORMS
#define SPX_TRAMPLE_OWN_UNIFORMS
#define SPX_WIND_ROW(spx_row) spx_frame_row(spx_row)
#define SPX_TRAMPLE_ROW(spx_row) spx_frame_row(195 + spx_row)
#define SPX_EYE_ROW(spx_row) spx_frame_row(213 + spx_row)
#include "reference/wind.gdshaderinc"
#include "reference/trample.gdshaderinc"
#include "reference/levels.gdshaderinc"

// From the world's space to the level's. The rows hold it less the identity.
mat4 spinifex_to_level() {
	mat4 spx_rows = mat4(spx_frame_row(221), spx_frame_row(222), spx_frame_row(223), vec4(0.0));
	return transpose(spx_rows) + mat4(1.0);
}

// The air's velocity in the world (xyz) and its dust (w), at a height above the ground there.
vec4 spinifex_wind(vec3 spx_world_position, float spx_above_ground) {
	mat4 spx_to_level = spinifex_to_level();
	SpxAir spx_air = spxWindAt((spx_to_level * vec4(spx_world_position, 1.0)).xz, spx_above_ground);
	vec3 spx_velocity = spx_air.velocity * mat3(spx_to_level) / length(spx_to_level[0].xyz);
	return vec4(spx_velocity, spx_air.dust);
}

#endif
