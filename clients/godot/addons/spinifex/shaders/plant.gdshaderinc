// The default material of plants. materials.gd defines SPX_SAMPLING, the UVs of each texture that
// there is, and any SPX_PAINT, which is linear.
#include "spinifex.gdshaderinc"

uniform vec4 albedo : source_color = vec4(1.0);
uniform vec3 emission : source_color = vec3(0.0);
uniform float emission_energy = 1.0;
uniform float roughness = 1.0;
uniform float metallic = 0.0;
uniform float normal_scale = 1.0;
uniform float alpha_cutoff = 0.0;
uniform vec3 uv_scale = vec3(1.0);
uniform vec3 uv_offset = vec3(0.0);
uniform vec4 ao_channel = vec4(1.0, 0.0, 0.0, 0.0);
uniform vec4 roughness_channel = vec4(0.0, 1.0, 0.0, 0.0);
uniform vec4 metallic_channel = vec4(0.0, 0.0, 1.0, 0.0);

uniform sampler2D albedo_texture : source_color, SPX_SAMPLING;
uniform sampler2D emission_texture : source_color, SPX_SAMPLING;
uniform sampler2D normal_texture : hint_normal, SPX_SAMPLING;
uniform sampler2D ao_texture : SPX_SAMPLING;
uniform sampler2D roughness_texture : SPX_SAMPLING;
uniform sampler2D metallic_texture : SPX_SAMPLING;

void vertex() {
	SPINIFEX_VERTEX;
#ifdef SPX_PAINT
	spinifex_tint *= spx_for_albedo(SPX_PAINT);
#endif
	UV = UV * uv_scale.xy + uv_offset.xy;
	// Grass is lit much as the ground under it is.
	NORMAL = spx_is_grass ? normalize(mix(NORMAL, vec3(0.0, 1.0, 0.0), 0.65)) : NORMAL;
}

void fragment() {
	vec4 color = albedo;
#ifdef SPX_ALBEDO_UV
	color *= texture(albedo_texture, SPX_ALBEDO_UV);
	// Mipmaps thin a cut-out, until far leaves would vanish, and blades of grass sooner.
	vec2 texels = fwidth(SPX_ALBEDO_UV) * vec2(textureSize(albedo_texture, 0));
	float mipmap = max(log2(max(texels.x, texels.y)), 0.0);
	color.a *= 1.0 + mipmap * (0.22 * float(spx_lives) + 0.13 * float(spx_is_grass) * mipmap);
#endif
	SPINIFEX_FRAGMENT;
	if (color.a < alpha_cutoff) {
		discard;
	}
	// Both sides of a card of leaves are lit alike, and some light comes through them.
	NORMAL = alpha_cutoff > 0.0 && !FRONT_FACING ? -NORMAL : NORMAL;
	ALBEDO = color.rgb * spinifex_tint;
	BACKLIGHT = vec3(alpha_cutoff > 0.0 && spx_lives ? 0.35 : 0.0);
	ROUGHNESS = roughness;
	METALLIC = metallic;
	SPECULAR = 0.5 - 0.4 * roughness;
	EMISSION = emission * emission_energy;
#ifdef SPX_NORMAL_UV
	NORMAL_MAP = texture(normal_texture, SPX_NORMAL_UV).rgb;
	NORMAL_MAP_DEPTH = normal_scale;
#endif
#ifdef SPX_ROUGHNESS_UV
	ROUGHNESS *= dot(texture(roughness_texture, SPX_ROUGHNESS_UV), roughness_channel);
#endif
#ifdef SPX_METALLIC_UV
	METALLIC *= dot(texture(metallic_texture, SPX_METALLIC_UV), metallic_channel);
#endif
#ifdef SPX_AO_UV
	AO = dot(texture(ao_texture, SPX_AO_UV), ao_channel);
#endif
#ifdef SPX_EMISSION_UV
	EMISSION *= texture(emission_texture, SPX_EMISSION_UV).rgb;
#endif
}
