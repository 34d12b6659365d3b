// Red earth, mottled at three sizes.
shader_type spatial;

uniform vec3 dark : source_color = vec3(0.56, 0.3, 0.18);
uniform vec3 pale : source_color = vec3(0.76, 0.48, 0.29);
uniform sampler2D noise : repeat_enable, filter_linear_mipmap;

varying vec2 place;

void vertex() {
	place = VERTEX.xz;
}

void fragment() {
	float broad = texture(noise, place / 90.0).r;
	float fine = texture(noise, place / 11.0).r;
	float grain = texture(noise, place / 1.3).r;
	ALBEDO = mix(dark, pale, 0.5 * broad + 0.25 * fine + 0.25 * grain);
	SPECULAR = 0.1;
}
