shader_type spatial;
render_mode unshaded;

#include "res://addons/spinifex/shaders/spinifex.gdshaderinc"

void vertex() {
	SPINIFEX_VERTEX;
}

void fragment() {
	SPINIFEX_FRAGMENT;
	ALBEDO = vec3(1.0, 0.0, 0.0) * spinifex_tint;
}
