// One particle of dust_motion.gdshader: a soft blot that faces the eye, drawn out along the wind.
shader_type spatial;
render_mode skip_vertex_transform, cull_disabled, depth_draw_never, specular_disabled, shadows_disabled;

uniform vec3 dust_color : source_color;

varying float above_ground;
varying flat float shade;

void vertex() {
	vec2 along = normalize((mat3(VIEW_MATRIX) * (2.0 * COLOR.rgb - 1.0)).xy + vec2(0.001, 0.0));
	vec2 corner = VERTEX.x * INSTANCE_CUSTOM.w * along + VERTEX.y * INSTANCE_CUSTOM.z * vec2(-along.y, along.x);
	VERTEX = (VIEW_MATRIX * MODEL_MATRIX[3]).xyz + vec3(COLOR.a > 0.002 ? corner : vec2(0.0), 0.0);
	shade = 0.6 + 0.7 * fract(37.0 * INSTANCE_CUSTOM.w);
	above_ground = (INV_VIEW_MATRIX * vec4(VERTEX, 1.0)).y - INSTANCE_CUSTOM.y;
}

void fragment() {
	float blot = 1.0 - smoothstep(0.0, 1.0, length(2.0 * UV - 1.0));
	ALBEDO = shade * dust_color;
	NORMAL = VIEW_MATRIX[1].xyz;
	ALPHA = COLOR.a * blot * smoothstep(0.0, 0.8, above_ground) * smoothstep(1.0, 4.0, -VERTEX.z);
}
