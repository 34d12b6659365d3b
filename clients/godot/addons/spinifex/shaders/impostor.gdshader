// A model's last level: one quad that faces the eye, or in a shadow map the light.
shader_type spatial;
render_mode cull_disabled, diffuse_lambert;

#include "spinifex.gdshaderinc"
#include "reference/impostor.gdshaderinc"

uniform sampler2D albedo_texture : source_color, filter_linear_mipmap, repeat_disable;
uniform sampler2D normal_texture : filter_linear_mipmap, repeat_disable;
uniform vec3 impostor_center;
uniform float impostor_radius;
uniform float impostor_half_height;
uniform float impostor_views;
uniform float impostor_flexibility;
uniform bool impostor_has_leaves = true;

varying vec4 frame_0;
varying vec4 frame_1;
varying vec4 frame_2;
varying flat vec3 weights;
varying flat vec3 view_right;
varying flat vec3 view_up;
varying flat float lift;

void vertex() {
	SpxPlant plant = spx_find_plant(MODEL_MATRIX, INSTANCE_CUSTOM, IN_SHADOW_PASS);
	mat4 to_view = VIEW_MATRIX * MODEL_MATRIX;
	bool is_orthographic = PROJECTION_MATRIX[2][3] == 0.0;
	vec3 to_eye = is_orthographic ? vec3(0.0, 0.0, 1.0) : -(to_view * vec4(impostor_center, 1.0)).xyz;
	to_eye = normalize(to_eye * mat3(to_view));
	SpxImpostor impostor = SpxImpostor(impostor_center, impostor_radius, impostor_half_height, impostor_views);
	SpxImpostorCorner corner = spxImpostorCorner(impostor, to_eye, VERTEX.xy);
	frame_0 = corner.spxFrame0;
	frame_1 = corner.spxFrame1;
	frame_2 = corner.spxFrame2;
	weights = corner.spxWeights;
	view_right = normalize(to_view[0].xyz);
	view_up = normalize(to_view[1].xyz);
	spx_pixel_share = plant.share;

	// A quad would catch half of its own shadow, so one that casts any is lit as the air above is.
	lift = 2.0 * spx_diagonal * length(to_view[1].xyz) * spxRamp(plant.magnification, spx_shadow_shown);

	// Four corners stand for a curve of shade from foot to crown. From above, most is crown.
	float rise = mix(0.55 + 0.42 * VERTEX.y, 0.7, abs(to_eye.y));
	VERTEX = vec3(0.0);
	if (spx_shows(plant)) {
		SpxAir air = spxWindAtPlant(plant.root.xz, plant.height);
		vec2 push = spxPushAt(plant.root, plant.height);
		vec3 top_color = vec3(0.0, 0.0, impostor_flexibility);
		vec3 top = plant.basis[1] * spx_height;
		vec3 bent_top = spxTrample(top, spxBend(top, top_color, plant.height, plant.phase, air), top_color, push);
		vec3 still = plant.basis * (corner.spxPosition * plant.stretch);
		VERTEX = inverse(plant.basis) * spxImpostorLean(still, top, bent_top);
		spinifex_tint = spx_find_tint(plant, rise, top_color * rise, air, push);
	}
}

void fragment() {
	SpxImpostorTexel texel = spxImpostorTexel(impostor_views, albedo_texture, normal_texture,
			frame_0, frame_1, frame_2, weights);
	// Mipmaps thin a sparse crown, until a far one would vanish.
	vec2 texels = fwidth(frame_0.xy) * vec2(textureSize(albedo_texture, 0)) / (2.0 * impostor_views);
	float mipmap = max(log2(max(texels.x, texels.y)), 0.0);
	SPINIFEX_FRAGMENT;
	if (texel.spxAlpha * (1.0 + 0.35 * mipmap) < SPX_IMPOSTOR_CUTOFF) {
		discard;
	}
	ALBEDO = texel.spxColor * spinifex_tint;
	NORMAL = mat3(view_right, view_up, cross(view_right, view_up)) * texel.spxNormal;
	LIGHT_VERTEX = VERTEX + lift * view_up;
	BACKLIGHT = vec3(spx_lives && impostor_has_leaves ? 0.35 : 0.0);
	ROUGHNESS = 1.0;
	SPECULAR = 0.1;
}
