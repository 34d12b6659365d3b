// Draws a model's own normals as an impostor stores them.
shader_type spatial;
render_mode unshaded, cull_disabled;

varying vec3 model_normal;

void vertex() {
	model_normal = NORMAL;
}

void fragment() {
	vec3 normal = normalize(model_normal);
	ALBEDO = 0.5 + 0.5 * vec3(normal.x, -normal.z, normal.y);
#if CURRENT_RENDERER != RENDERER_COMPATIBILITY
	// The picture is sRGB.
	ALBEDO = pow(ALBEDO, vec3(2.2));
#endif
}
