// One cube for each pixel of `densities`, with a side in proportion to it.
shader_type spatial;
render_mode unshaded;

// The side of a cube at density 1, as a share of its cell.
const float FULL_SIDE = 0.6;
const float LEAST_DENSITY = 0.02;

uniform sampler2D densities : filter_nearest;
uniform sampler2D heights : filter_nearest;
uniform float cell_m;

varying float grey;

void vertex() {
	ivec2 size = textureSize(densities, 0);
	ivec2 cell = ivec2(INSTANCE_ID % size.x, INSTANCE_ID / size.x);
	float density = texelFetch(densities, cell, 0).r;
	float height = texelFetch(heights, cell, 0).r;
	// A hole's height is not a number, and so fails the comparison.
	bool is_shown = density >= LEAST_DENSITY && abs(height) < 1e6;
	float side = FULL_SIDE * cell_m * density;
	vec2 middle = (vec2(cell) + 0.5) * cell_m;
	VERTEX = is_shown ? VERTEX * side + vec3(middle.x, height + 0.45 * side, middle.y) : vec3(0.0);
	grey = dot(NORMAL * NORMAL, vec3(0.16, 0.62, 0.3));
}

void fragment() {
	ALBEDO = vec3(grey);
}
