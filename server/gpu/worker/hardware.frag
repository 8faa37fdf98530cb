layout(binding = 0) uniform sampler2D stored;
layout(binding = 1) uniform sampler2D decoded;
layout(location = 0) uniform float alpha_cutoff;
layout(location = 1) uniform bool textured;
layout(location = 2) uniform bool decode_magnified;  // before filtering, as pbr shading does
layout(location = 3) uniform bool mipmapped;

in vec2 weights;
in vec3 uv_alpha;
flat in uint id;

void main() {
  vec4 codes = vec4(255);
  if (textured) {
    codes = floor(255.0 * texture(stored, uv_alpha.xy) + 0.5);
    if (decode_magnified) {
      vec3 light = texture(decoded, uv_alpha.xy).rgb;
      float level = mipmapped ? textureQueryLod(stored, uv_alpha.xy).x : 0.0;
      if (level <= 0.0) codes.rgb = EncodeSrgb(light);
    }
  }
  if (alpha_cutoff > 0.0 && codes.a / 255.0 * uv_alpha.z < alpha_cutoff) discard;
  seen = Sample(id, gl_FrontFacing, weights, codes.rgb);
}
